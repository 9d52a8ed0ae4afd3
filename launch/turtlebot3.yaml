# For a stock TurtleBot3 on Jazzy, with TF from SLAM or AMCL. Its laser needs no filter. Read docs/robot.md first.
#   ros2 launch aps_nav explore.launch.py robot:=real params_file:=launch/turtlebot3.yaml site:=DIR boundary:=FILE
# Add discovery:=subnet if the stack runs on another computer than the robot's own.
/**:
  ros__parameters:
    robot_radius: 0.24          # to a Waffle's rear corner, by turtlebot3_description; a Burger's is 0.13
    max_speed: 0.22             # a Burger's limit in turtlebot3_teleop; a Waffle's is 0.26
    max_turn_rate: 1.0          # well under its limits, since turning bends a 5 Hz laser's sweep
    max_acceleration: 0.5
    max_turn_acceleration: 2.0
    sensor_timeout: 0.6         # three periods of the LDS-01

    cmd_vel_topic: cmd_vel
    stamped_cmd_vel: true       # as enable_stamped_cmd_vel in turtlebot3_bringup; false on Humble

    scan_topic: scan
    map_frame: map
    base_frame: base_link

    camera: pinhole
    image_topic: camera/image_raw   # from turtlebot3_bringup's camera.launch.py; calibrate the camera first
