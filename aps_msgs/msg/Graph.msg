# The topological map, as far as the robot has discovered it.
std_msgs/Header header
string building
Viewpoint[] viewpoints
# For each viewpoint. One that has not been observed is on the frontier.
bool[] observed
# Undirected edges: edge i joins viewpoints[edge_starts[i]] and viewpoints[edge_ends[i]].
uint32[] edge_starts
uint32[] edge_ends
