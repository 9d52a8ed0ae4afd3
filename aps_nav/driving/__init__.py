"""Moving a base safely. Free of ROS."""
