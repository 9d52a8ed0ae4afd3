# A navigator that was adapted to one site. All fields are empty if there is none.
# The SHA-256 of the weights that it began from.
string base
# A digest of the settings and the viewpoints that it was adapted with. After a space, it may say why exploring ended.
string recipe
# The follower's weights, as safetensors.
uint8[] weights
