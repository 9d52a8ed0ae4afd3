# A room or a corridor, in the site's frame. Its id lasts while the map grows.
uint32 id
string name
# Such as "kitchen" or "hallway", or "unknown"; and how likely that is.
string kind
float64 probability
# From 0 for the lowest.
uint32 floor
# A point inside it, for a label.
geometry_msgs/Point middle
geometry_msgs/Point[] outline
