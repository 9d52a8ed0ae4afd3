import pytest

from aps_nav.scene import vision
from support.scenes import Encoder, seen_office


@pytest.fixture(scope="session")
def pristine_office():
    return seen_office()


@pytest.fixture
def office(pristine_office, monkeypatch):
    monkeypatch.setattr(vision, "text_encoder", Encoder)
    return pristine_office.copy()
