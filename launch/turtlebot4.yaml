# For a stock TurtleBot4 on Jazzy, with TF from SLAM or AMCL. Its laser needs no filter. Read docs/robot.md first.
#   ros2 launch aps_nav explore.launch.py robot:=real params_file:=launch/turtlebot4.yaml discovery:=subnet \
#     site:=DIR boundary:=FILE
# Its base is a second computer, so discovery must reach beyond this one. Undock first: the laser stops on the dock.
/**:
  ros__parameters:
    robot_radius: 0.175         # this and the next two are those of turtlebot4_navigation's nav2.yaml
    max_speed: 0.26
    max_turn_rate: 1.0
    max_acceleration: 0.5
    max_turn_acceleration: 2.0
    sensor_timeout: 0.5

    cmd_vel_topic: cmd_vel
    stamped_cmd_vel: true       # false on Humble

    scan_topic: scan
    map_frame: map
    base_frame: base_link

    camera: pinhole
    image_topic: oakd/rgb/preview/image_raw   # turtlebot4_bringup publishes only this 250×250 preview
