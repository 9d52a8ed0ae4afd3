# One of a real robot's two computers. It follows robot.yaml, and needs Jazzy. See docs/computers.md.
services:
  stack:
    command: >-
      ros2 launch aps_nav explore.launch.py robot:=real params_file:=/config/robot.yaml
      site:=/data/sites/${SITE} computer:=${COMPUTER:?say which computer this is, robot or server}
      peer:=${PEER:?give the address of the other computer} ${ARGS:-}
    environment:
      ROS_STATIC_PEERS: ${PEER} # for commands run beside the nodes, such as ros2 topic
