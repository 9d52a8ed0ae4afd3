#!/usr/bin/env bash
# Runs a command in the workspace, with discovery kept to this machine. The image calls it `with-ros`.
set -euo pipefail
trap 'exit 130' INT TERM # a container's first process gets only the signals that it handles
here=$(dirname "$(readlink -f "$0")")
# shellcheck source=docker/common.sh
source "$here/common.sh"
[ $# -gt 0 ] || fail "name a command, such as: aps-nav --help"

# Before ROS's own setup, which would choose the whole subnet.
export ROS_AUTOMATIC_DISCOVERY_RANGE=${ROS_AUTOMATIC_DISCOVERY_RANGE:-LOCALHOST}
case $ROS_AUTOMATIC_DISCOVERY_RANGE in
    LOCALHOST | OFF) localhost_only=${ROS_LOCALHOST_ONLY:-1} ;;
    SUBNET | SYSTEM_DEFAULT) localhost_only=${ROS_LOCALHOST_ONLY:-0} ;;
    *) fail "the discovery range must be LOCALHOST, SUBNET, SYSTEM_DEFAULT or OFF, not '$ROS_AUTOMATIC_DISCOVERY_RANGE'" ;;
esac
source_quietly "$here/../ros2_ws/install/setup.bash"
# Humble knows no range. Jazzy must not get this variable, which would override static peers.
[ "${ROS_DISTRO:-}" != humble ] || export ROS_LOCALHOST_ONLY=$localhost_only
# Those variables now hold the user's choice and not ROS's own, so the stack may follow them.
export APS_NAV_DISCOVERY=${APS_NAV_DISCOVERY:-inherit}

# On a terminal, launch assumes that its nodes got the SIGINT too, and lets them drive on for 5 s.
if [ "$1 ${2:-}" = "ros2 launch" ]; then
    set -- ros2 launch --noninteractive "${@:3}"
fi
exec "$@"
