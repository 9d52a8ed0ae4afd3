"""Fetching the default models, from a stand-in for the hub."""

import errno
from unittest.mock import Mock

import huggingface_hub
import pytest

from aps_nav.cli import prefetch
from aps_nav.perception.defaults import DETR, SIGLIP


@pytest.fixture
def download(monkeypatch):
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", Mock(return_value=None))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download := Mock())
    return download


def test_every_device_s_models_are_tried_and_a_missing_one_names_the_way_out(download, capsys):
    download.side_effect = ConnectionError
    prefetch.main()
    assert {SIGLIP, DETR} <= {call.args[0] for call in download.call_args_list}
    [warning] = [line for line in capsys.readouterr().err.splitlines() if SIGLIP in line]
    assert "`auto` will fail" in warning and "landmark_sources:=resnet works" in warning


def test_an_unwritable_cache_is_an_error(download):
    download.side_effect = OSError(errno.EROFS, "Read-only file system")
    with pytest.raises(SystemExit, match=r"cannot write to the model cache.*HF_HOME"):
        prefetch.main()
