# A named place, in the site's frame: one point, the two ends of a line, or the corners of a region.
string name
geometry_msgs/Point[] points
# For a region: the number of points in its outline, and then in each hole. Empty if it has no holes.
uint32[] rings
# For a point: the heading with which the robot ends on it, if it has one.
float64[<=1] yaw
