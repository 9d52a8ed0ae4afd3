# Something in a panorama, and the direction in which it lies: radians from +x of the site's frame, and above level.
string word
float64 probability
float64 yaw
float64 elevation
