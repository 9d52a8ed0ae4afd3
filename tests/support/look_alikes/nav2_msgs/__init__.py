"""Takes the place of nav2_msgs where that is not installed, so that the driver's Nav2 code is still tested."""
