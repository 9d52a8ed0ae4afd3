# For a TurtleBot-class robot, with TF from SLAM or AMCL. Read docs/robot.md first, and measure your own robot.
# turtlebot3.yaml and turtlebot4.yaml have the values of those two.
#   ros2 launch aps_nav explore.launch.py robot:=real params_file:=launch/turtlebot.yaml site:=DIR boundary:=FILE
/**:
  ros__parameters:
    robot_radius: 0.22          # metres from the turning centre to the farthest point, payload included
    max_speed: 0.22
    max_turn_rate: 1.0
    max_acceleration: 0.5       # the base must be able to brake at least this hard
    max_turn_acceleration: 2.0
    sensor_timeout: 0.5         # more than two periods of the laser

    controller: auto            # Nav2 if it is running, and else the stack's own controller
    cmd_vel_topic: cmd_vel
    stamped_cmd_vel: false      # see `ros2 topic info /cmd_vel`

    scan_topic: scan
    pose_topic: ""              # empty: TF from map_frame to base_frame
    map_frame: map
    base_frame: base_link
    map_topic: ""               # "map" to use the SLAM system's grid

    camera: pinhole             # or panoramic, for a 360° equirectangular camera
    image_topic: camera/image_raw
    compressed_images: false
    camera_yaw: 0.0
    camera_pitch: 0.0
