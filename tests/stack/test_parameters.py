"""A parameter file as people write it takes effect, or is refused."""

from pathlib import Path

import pytest

from aps_nav.errors import ApsError
from aps_nav.stack.nodes import plan_stack


def plan(folder, text, warn=print, **given):
    (folder / "my robot.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return plan_stack({"robot": "real", "params_file": str(folder / "my robot.yaml"), **given}, warn=warn)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "sets nothing"),
        ("max_speed: 0.1", "`max_speed:` is not under"),
        ("ros__parameters: {max_speed: 0.1}", "`max_speed:` is not under"),
        ("/**: {ros_parameters: {max_speed: 0.1}}\na: {ros__parameters: {b: 1}}", "`max_speed:` is not under"),
        ("/**: {ros__parameters: {seed: 1}, max_speed: 0.1}", "`max_speed:` is not under"),
        ("/**: {ros__parameters: {max_seped: 0.1}}", "did you mean max_speed"),
        ("/**: {ros__parameters: {boundery: a.json}}", "did you mean boundary"),
        ("aps_nav: {ros__parameters: {max_speed: 0.1}}", "no section is for a node"),
        ("/turtlebot/**: {ros__parameters: {max_speed: 0.1}}", "no section is for a node"),
        ("/**: {ros__parameters: {console: false}}", "only a launch argument"),
        ("/**: {ros__parameters: {seed: 1}}\naps_nav: {ros__parameters: {max_speed: 0.1}}", "is the package"),
        ("/**: {ros__parameters: {driver: {max_speed: 0.1}}}", "no parameter 'driver.max_speed'"),
        ("/**: {ros__parameters: &a {b: *a}}", "malformed"),
        ("/**: {ros__parameters: {discovery: subnet}}", "only a launch argument"),
        ("# Café\n/**: {ros__parameters: {}}".encode("cp1252"), "not in the encoding UTF-8"),
        ("/**/drivr: {ros__parameters: {max_speed: 0.1}}", "did you mean driver"),
        ("/**:\n\tros__parameters: {}", "malformed"),
        ("/**: {ros__parameters: {max_sped: 0.1}}", "did you mean max_speed"),
        ("/**: {ros__parameters: {Keep-Out: a.json}}", "did you mean keep_out"),
        ("/**: {ros__parameters: {keepout: a.json}}", "did you mean keep_out"),
        ("/**/driver: {ros__parameters: {top_speed: 0.1}}", "no parameter 'top_speed'"),
        ("lab: {driver: {ros__parameters: {boundary: a.json}}}", r"under `/\*\*/graph_builder:`"),
        ("driver: {ros__parameters: {max_speed: 0.1}}", r"outside the namespace /lab; write `/\*\*/driver:`"),
    ],
)
def test_a_setting_that_would_be_passed_over_is_refused(tmp_path, text, cause):
    with pytest.raises(ApsError, match=cause):
        plan(tmp_path, text, namespace="lab")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffdriver:\r\n  ros__parameters:\r\n    max_speed: 1\r\n",
        "/**: {ros__parameters: {use_sim_time: true, robot_base_frame: base, enable_stamped_cmd_vel: true}}",
        "controller_server: {ros__parameters: {FollowPath: {max_vel_x: 1}}}\n/**: {ros__parameters: {max_speed: 1}}\n"
        "/**/velocity_smoother: {ros__parameters: {max_velocity: [1, 0, 1]}}\n"
        "amcl: {ros__parameters: {max_sped: 1}}\n/other/driver: {ros__parameters: {anything: 1}}\n"
        "bt_navigator: {ros__parameters: {use_sim_time: true}}\ncamera: {ros__parameters: {width: 640}}",
        (Path(__file__).parents[2] / "launch" / "turtlebot.yaml").read_bytes(),
    ],
    ids=["windows", "shared", "of others", "shipped"],
)
def test_a_sound_file_reaches_every_node(tmp_path, text):
    assert all("--params-file" in process.ros_arguments for process in plan(tmp_path, text))


@pytest.mark.parametrize(
    ("meant", "names"),
    [
        (
            "keep_out",
            "keep_out_zones keepout_file no_go_areas noGoZones forbidden_regions exclusion_polygons off_limits",
        ),
        ("boundary", "geofence allowed_area boundary_geojson_file perimeter"),
        ("max_speed", "max_linear_speed max_vel_x speed_limit maxVelocity v_max max_linear_sped TOP_SPEED"),
        ("max_turn_rate", "max_angular_speed max_yaw_rate rotation_speed"),
        ("max_acceleration", "acc_lim_x max_decel accel_limit"),
        ("robot_radius", "footprint robot_width min_obstacle_distance inflation_radius"),
        ("sensor_timeout", "scan_timeout cmd_vel_timeout"),
        ("", "estop_topic e_stop safety_distance use_bumper"),
    ],
)
def test_an_unknown_name_that_looks_like_a_safety_setting_is_refused(tmp_path, meant, names):
    for name in names.split():
        with pytest.raises(ApsError, match=f"no parameter '{name}'.*{meant or 'safety setting'}"):
            plan(tmp_path, f"/**: {{ros__parameters: {{{name}: 1}}}}")


def test_any_other_unknown_name_that_reaches_the_nodes_is_named(tmp_path):
    names = "robot_base_frame enable_stamped_cmd_vel transform_timeout image_width velodyne_ip bond_heartbeat_period"
    ours = ", ".join(f"{name}: 1" for name in [*names.split(), "max_speed", "qos_overrides./tf.publisher.depth"])
    cautions = []
    plan(tmp_path, f"/**: {{ros__parameters: {{{ours}}}}}\namcl: {{ros__parameters: {{alpha1: 1}}}}", cautions.append)
    [caution] = cautions
    assert caution.endswith(f"no node of this stack reads {names.replace(' ', ', ')}")
