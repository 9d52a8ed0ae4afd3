# The stack on the official ROS 2 packages.
#   docker build -t aps_nav .
#   docker run --rm aps_nav aps-nav demo --out /tmp/demo
ARG BASE=ros:jazzy-ros-base-noble
FROM ${BASE}
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        cmake g++ make python3-colcon-common-extensions python3-dev python3-venv "ros-${ROS_DISTRO}-launch-pytest" \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home robot \
    && install -d -o robot -g robot /opt/aps_nav

USER robot
WORKDIR /opt/aps_nav
COPY --chown=robot:robot . .
RUN source "/opt/ros/${ROS_DISTRO}/setup.bash" && PIP_NO_CACHE_DIR=1 make setup

ENV PATH=/opt/aps_nav/.venv/bin:${PATH}
ENTRYPOINT ["/bin/bash", "-c", "source /opt/aps_nav/ros2_ws/install/setup.bash && ROS_AUTOMATIC_DISCOVERY_RANGE=${DISCOVERY_RANGE:-LOCALHOST} exec \"$@\"", "--"]
CMD ["ros2", "launch", "aps_nav", "explore.launch.py"]
