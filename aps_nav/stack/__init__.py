"""The list of nodes and their arguments, for `ros2 launch` and `aps-nav up` alike. Free of ROS and torch."""
