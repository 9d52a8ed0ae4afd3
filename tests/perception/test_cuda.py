import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import save_file

from aps_nav.perception.backbone import load_backbone
from aps_nav.perception.defaults import load_source
from aps_nav.perception.extractor import Extractor
from aps_nav.perception.imagenet import CLASSES_OF_THING
from aps_nav.perception.source import Views, fit_photo
from support.pictures import blotches

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def write_seeded_resnet(path, architecture):
    """An untrained ResNet whose activations stay in a trained one's range, and whose head favours one word."""
    torch.manual_seed(0)
    weights = torchvision.models.get_model(architecture).state_dict()
    for key in weights:
        if key.endswith("bn3.weight"):
            weights[key].fill_(0.1)
    weights["fc.bias"][CLASSES_OF_THING["stairs"][0]] = 7
    save_file(weights, path)


@pytest.mark.parametrize("architecture", ["resnet50", "resnet152"])
def test_half_precision_on_cuda_agrees_with_the_cpu(tmp_path, architecture):
    write_seeded_resnet(tmp_path / "model.safetensors", architecture)
    cpu, cuda = (
        Extractor(load_backbone(str(tmp_path), torch.device(device))).observe(blotches(0), 0.5)
        for device in ("cpu", "cuda")
    )
    assert cuda.backbone == cpu.backbone
    assert (cuda.features.shape, cuda.features.dtype) == ((36, 2048), np.float32)
    distances = np.linalg.norm(cuda.features[:, None] - cpu.features, axis=-1)
    assert distances.argmin(axis=1).tolist() == list(range(36))
    assert (distances.diagonal() / np.linalg.norm(cpu.features, axis=-1)).max() < 0.01
    assert cpu.evidence.any()
    np.testing.assert_allclose(cuda.evidence, cpu.evidence, atol=0.02)


@pytest.mark.usefixtures("own_cache")
@pytest.mark.parametrize("kind", ["siglip", "detr"])
def test_a_source_on_cuda_agrees_with_the_cpu(kind, tiny_models, seeded_file):
    views = Views(lambda size: fit_photo(blotches(0), size), torch.empty(0))
    backbones = (load_backbone(str(seeded_file), torch.device(device)) for device in ("cpu", "cuda"))
    cpu, cuda = (load_source(kind, str(tiny_models[kind]), backbone).scores(views) for backbone in backbones)
    np.testing.assert_allclose(cuda, cpu, atol=0.05)
