import shutil

import huggingface_hub
import pytest
import torch
import torchvision
from safetensors.torch import load_file, save_file

from aps_nav.errors import ApsError
from aps_nav.perception.backbone import RESNET50, RESNET152, fetch_backbone, load_backbone
from support.pictures import compass

CPU = torch.device("cpu")


def test_a_torchvision_file_scores_as_it_does_in_torchvision(seeded_file):
    reference = torchvision.models.resnet18().eval()
    reference.load_state_dict(load_file(seeded_file))
    scale = torchvision.models.ResNet18_Weights.DEFAULT.transforms()
    images = torch.from_numpy(compass(height=64))[None]
    pixels = torchvision.transforms.Normalize(scale.mean, scale.std)(images.permute(0, 3, 1, 2) / 255)

    backbone = load_backbone(str(seeded_file), CPU)
    scores = backbone.class_scores(backbone.feature_maps(images).mean(dim=(2, 3)))
    torch.testing.assert_close(scores, reference(pixels), atol=1e-3, rtol=1e-3)


def test_resnet152_is_recognised_from_its_tensors(tmp_path):
    save_file(torchvision.models.resnet152().half().state_dict(), tmp_path / "weights.safetensors")
    backbone = load_backbone(str(tmp_path / "weights.safetensors"), CPU)
    assert backbone.name.startswith("resnet152-")
    assert backbone.feature_maps(torch.zeros(1, 64, 96, 3, dtype=torch.uint8)).shape == (1, 2048, 2, 3)


def test_the_name_follows_the_weights_not_the_file(seeded_file, tmp_path):
    name = load_backbone(str(seeded_file), CPU).name
    assert load_backbone(str(seeded_file.parent), CPU).name == name

    weights = {key: tensor for key, tensor in load_file(seeded_file).items() if "num_batches" not in key}
    save_file(weights, tmp_path / "same.safetensors", metadata={"note": "saved again"})
    assert load_backbone(str(tmp_path / "same.safetensors"), CPU).name == name

    weights["layer3.1.conv1.weight"][5, 5, 1, 1] += 1e-3
    save_file(weights, tmp_path / "other.safetensors")
    assert load_backbone(str(tmp_path / "other.safetensors"), CPU).name != name


def test_a_cached_model_needs_no_network_and_is_named_as_its_copy_is(pretrained_file, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_: pytest.fail("the hub was asked"))
    copy = shutil.copy(pretrained_file, tmp_path / "copy.safetensors")
    assert load_backbone(RESNET50, CPU).name == load_backbone(str(copy), CPU).name
    assert fetch_backbone(f"timm/{RESNET50}") == pretrained_file


def test_a_failed_download_says_what_else_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ApsError, match=f"^cannot download.*{RESNET152}.*local file.*another backbone.*{RESNET50}$"):
        load_backbone(RESNET152, CPU)


def test_telemetry_is_off():
    assert "torch" not in huggingface_hub.utils.build_hf_headers(token=False)["user-agent"]
    assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY


@pytest.mark.parametrize("name", ["", "resnet50.nonsense", "vit_base_patch16_224", "absent/weights.safetensors"])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(ApsError, match="unknown backbone"):
        load_backbone(name, CPU)


def test_bad_files_are_refused(seeded_file, tmp_path):
    weights = load_file(seeded_file)
    torch.save(weights, tmp_path / "pickled")
    (tmp_path / "cut").write_bytes(seeded_file.read_bytes()[:100_000])
    save_file({key: tensor for key, tensor in weights.items() if key != "fc.bias"}, tmp_path / "partial")
    save_file({**weights, "fc.bias": torch.full([1000], torch.nan)}, tmp_path / "diverged")
    messages = {"pickled": "malformed", "cut": "cut short", "partial": "1000-class", "diverged": "not finite"}
    for name, message in messages.items():
        with pytest.raises(ApsError, match=f"{name}.*{message}"):
            load_backbone(str(tmp_path / name), CPU)
