"""The checks that need no robot."""

import json
import os
import subprocess
import sys
from functools import partial

import pytest
from huggingface_hub import constants as hub

from aps_nav.errors import ApsError
from aps_nav.mapping.site import Site
from aps_nav.mapping.storage import FILE_NAME, write_site
from aps_nav.models import devices
from aps_nav.ros.doctor import models
from aps_nav.ros.doctor.findings import examine
from aps_nav.ros.doctor.network import check_network
from aps_nav.ros.doctor.settings import StackSettings
from aps_nav.ros.doctor.site import check_site
from support.commands import TIMEOUT

WITHOUT_ROS = """
import sys
sys.modules["rclpy"] = None
from aps_nav.cli.main import main
main()
"""


def finding(check, **given):
    found = examine("", partial(check, StackSettings({name: str(value) for name, value in given.items()})))
    return f"{found.level}: {found.message}"


def test_without_ros_the_rest_is_checked_and_nothing_is_downloaded_or_made(tmp_path):
    line = [sys.executable, "-c", WITHOUT_ROS, "doctor", "--json", "robot:=real", f"site:={tmp_path / 'site'}"]
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub")}
    run = subprocess.run(line, capture_output=True, text=True, timeout=TIMEOUT, env=environment)
    report = json.loads(run.stdout)
    levels = {each["part"]: each["level"] for each in report["findings"]}
    assert run.returncode == 1 and not report["ok"]
    assert {part for part in levels if levels[part] == "error"} == {"ros", "backbone", "landmarks", "robot"}
    assert levels["python"] == levels["weights"] == levels["site"] == "ok"
    assert not [path for path in tmp_path.rglob("*") if path.is_file() or path.name == "site"]


def test_launch_arguments_beat_the_file_which_beats_a_real_robots_defaults(tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text("/**:\n  ros__parameters: {scan_topic: a, base_frame: b, use_sim_time: true}")
    settings = StackSettings({"robot": "real", "params_file": str(file), "base_frame": "c"})
    names = "robot", "scan_topic", "base_frame", "use_sim_time", "max_speed"
    assert [settings[name] for name in names] == ["real", "a", "c", True, 0.25]
    assert finding(StackSettings.check, params_file=file).startswith("ok")
    file.write_text("/**/driver:\n  ros__parameters: {scan_topic: a}")
    assert "warning: scan_topic is 'a' for driver, 'scan' for graph_builder" in finding(
        StackSettings.check, params_file=file
    )
    file.write_text("/**:\n  ros__parameters: {max_speed: quick}")
    with pytest.raises(ApsError, match="max_speed must be a number"):
        StackSettings({"params_file": str(file)})


def test_a_gpu_that_torch_cannot_use_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(devices, "_GPU_FILES", [tmp_path])
    monkeypatch.setattr(devices.torch.cuda, "is_available", lambda: False)
    assert finding(models.check_device).startswith("warning: running on the CPU, though this machine has an NVIDIA")
    assert finding(models.check_device, device="cuda").startswith("error: there is no device 'cuda'")
    assert finding(models.check_device, device="cpu").startswith("ok")


def test_models_that_are_missing_or_cut_short_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path / "hub"))
    assert "error: resnet152.a1_in1k is not in" in finding(models.check_backbone, robot="real")
    assert "holds no trained weights" in finding(models.check_weights, weights=tmp_path)
    for name in models.MODEL_FILES:
        (tmp_path / name).write_text("{")
    for found in (
        finding(models.check_backbone, backbone=tmp_path),
        finding(models.check_sources, landmark_sources=f"siglip={tmp_path}"),
    ):
        assert found.startswith("error") and "model.safetensors" in found


def test_sites_that_could_not_be_opened_or_saved_are_named(tmp_path):
    assert finding(check_site, robot="real").startswith("warning: what the robot maps will not be saved")
    write_site(Site(), tmp_path / "lab")
    assert "ok: a new site; it has no boundary" in finding(check_site, robot="real", site=tmp_path / "lab")
    assert "gone.geojson" in finding(check_site, boundary=tmp_path / "gone.geojson")
    file = tmp_path / "lab" / FILE_NAME
    assert "is a file" in finding(check_site, site=file) and "is a file" in finding(check_site, site=file / "below")
    file.write_text("no database" * 100)
    assert finding(check_site, site=tmp_path / "lab").startswith("error")


def test_the_network_is_judged_as_the_nodes_would_have_it(monkeypatch):
    monkeypatch.setattr(os, "environ", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"})  # which DDS never sees
    assert finding(check_network).startswith("ok: ROS_DOMAIN_ID 0; discovery keeps to this machine")
    assert "this machine and 127.0.0.2" in finding(check_network, computer="robot", peer="127.0.0.2")
    assert finding(check_network, computer="robot").startswith("warning: the other computer will not be found")
    for choice in "subnet", "inherit":
        assert finding(check_network, discovery=choice).startswith("warning: anyone on the network")
    os.environ["ROS_DISCOVERY_SERVER"] = "127.0.0.1:11811"
    assert finding(check_network).startswith("warning: any client of the Discovery Server")


def test_a_parameter_that_no_node_reads_is_named(tmp_path):
    (tmp_path / "robot.yaml").write_text("/**: {ros__parameters: {laser_topic: a, use_sim_time: false}}")
    found = finding(StackSettings.check, params_file=tmp_path / "robot.yaml")
    assert found.startswith("warning") and found.endswith("no node of this stack reads laser_topic")
