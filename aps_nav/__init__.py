"""Follow plain-English directions in a building that is new to the robot."""
