import pytest
import torch
import torchvision
from safetensors.torch import save_file

from aps_nav.errors import ApsError
from aps_nav.perception.backbone import RESNET50, fetch_backbone


@pytest.fixture(scope="session")
def pretrained_file():
    """The weights of the real ResNet-50."""
    try:
        return fetch_backbone(RESNET50)
    except ApsError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def seeded_file(tmp_path_factory):
    """An untrained ResNet-18, as torchvision lays it out."""
    path = tmp_path_factory.mktemp("seeded") / "model.safetensors"
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        save_file(torchvision.models.resnet18().state_dict(), path)
    return path
