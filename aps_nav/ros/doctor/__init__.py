"""The checks of `aps-nav doctor` that need no ROS."""
