# A node of the graph.
string name
geometry_msgs/Point position
