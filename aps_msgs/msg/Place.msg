# Where the robot stands at the header's stamp, and where it can drive to from there.
std_msgs/Header header
string building
string viewpoint
geometry_msgs/Pose pose
Viewpoint[] neighbours
# The robot stands near enough to the viewpoint to observe for it.
bool exact
