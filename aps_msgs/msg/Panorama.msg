# An equirectangular JPEG whose centre looks along the yaw, in the site's frame.
uint8[] jpeg
float64 yaw
# The views that the camera covered, in the order of Observation.
bool[36] visible
