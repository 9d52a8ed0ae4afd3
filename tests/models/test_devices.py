"""A device that is missing or full is named, and the CPU never stands in for a GPU in silence."""

import pytest
import torch

from aps_nav.cli import main
from aps_nav.errors import ApsError
from aps_nav.models import devices
from aps_nav.models.devices import choose_device


@pytest.fixture(autouse=True)
def no_cuda(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices, "_GPU_FILES", [tmp_path / "nvgpu"])


@pytest.mark.parametrize(("build", "cause"), [(None, "built without CUDA"), ("13.0", "check the driver")])
def test_a_gpu_that_torch_cannot_use_is_reported_with_the_cause(monkeypatch, tmp_path, build, cause):
    monkeypatch.setattr(torch.version, "cuda", build)
    warnings = []
    assert choose_device("auto", warnings.append).type == "cpu" and not warnings
    (tmp_path / "nvgpu").touch()
    assert choose_device("cpu", warnings.append).type == "cpu" and not warnings
    assert choose_device("auto", warnings.append).type == "cpu" and cause in warnings[0]
    with pytest.raises(ApsError, match=f"no device 'cuda'.*{cause}"):
        choose_device("cuda")


@pytest.mark.parametrize("name", ["gpu", "cuda:7", "cuda:", "", "mps"])
def test_any_other_device_is_refused(name):
    with pytest.raises(ApsError, match="this machine has cpu"):
        choose_device(name)


def failing_command(monkeypatch, error):
    def fail():
        raise error

    monkeypatch.setattr("aps_nav.cli.app.app", fail)
    monkeypatch.setattr(main.signal, "signal", lambda *_: None)
    main.main()


@pytest.mark.parametrize(
    "error",
    [
        torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of"),
        RuntimeError("CUDA error: out of memory\nCUDA kernel errors might be asynchronously reported"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
    ],
)
def test_a_full_gpu_ends_a_command_with_one_line(monkeypatch, capsys, error):
    with pytest.raises(SystemExit, match="1"):
        failing_command(monkeypatch, error)
    [line] = capsys.readouterr().err.splitlines()
    assert "the GPU ran out of memory" in line and "smaller batch" in line


def test_a_fault_of_the_program_keeps_its_traceback(monkeypatch):
    with pytest.raises(RuntimeError, match="shapes"):
        failing_command(monkeypatch, RuntimeError("shapes cannot be multiplied"))
