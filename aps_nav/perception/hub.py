"""Finding a model's files, in a local folder or on the Hugging Face hub."""

import errno
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants as hub_settings

from aps_nav.errors import ApsError
from aps_nav.files import replacing

CONFIG_FILE, WEIGHTS_FILE = "config.json", "model.safetensors"
DIGEST_LENGTH = 12

_CHUNK = 2**20  # bytes
_UNWRITABLE = errno.EACCES, errno.EROFS, errno.ENOSPC

hub_settings.HF_HUB_DISABLE_TELEMETRY = True
huggingface_hub.logging.set_verbosity_error()  # it would log two lines for each retry of a failing download


class CacheError(ApsError):
    """The folder that keeps models cannot be written."""

    @classmethod
    def of(cls, folder: Path | str, cause: Exception) -> "CacheError":
        """The error for a folder."""
        return cls(f"cannot write to the model cache {folder} ({cause}): set HF_HOME to a writable folder")


def fetch_file(repository: str, file: str, advice: str) -> Path:
    """A file of a hub repository. It is downloaded only if the cache lacks it. `advice` follows a failure."""
    try:
        cached = huggingface_hub.try_to_load_from_cache(repository, file)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(repository, file))
    except Exception as error:  # the hub's transports share no base class
        if isinstance(error, OSError) and error.errno in _UNWRITABLE:
            raise CacheError.of(hub_settings.HF_HUB_CACHE, error) from error
        raise ApsError(f"cannot download {repository} ({type(error).__name__}): {advice}") from error


def fetch_folder(name: str, files: Sequence[str]) -> Path:
    """The folder that holds `files`: `name` itself if it is a path, and else that hub repository's."""
    folder = Path(name).expanduser()
    if not (folder.exists() or folder.is_absolute() or name.startswith(".")):
        advice = f"name a local folder that holds {', '.join(files)}, or choose other landmark sources, such as resnet"
        folder = [fetch_file(name, file, advice) for file in files][-1].parent
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise ApsError(f"the model folder {folder} lacks {', '.join(missing)}")
    return folder


def digest_of(folder: Path) -> str:
    """What identifies the weights in a folder, wherever they came from."""
    path = (folder / WEIGHTS_FILE).resolve()
    if re.fullmatch("[0-9a-f]{64}", path.name):  # the hub's cache names a large file by this same digest
        return path.name[:DIGEST_LENGTH]
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            digest.update(chunk)
    return digest.hexdigest()[:DIGEST_LENGTH]


def cache_folder() -> Path:
    """Where to keep what is computed from a model: beside the hub's downloads."""
    return Path(hub_settings.HF_ASSETS_CACHE) / "aps_nav"


@contextmanager
def caching(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes this file of the cache if the block succeeds."""
    try:
        with replacing(path) as scratch:
            yield scratch
    except (OSError, RuntimeError) as error:  # OpenVINO raises RuntimeError when it cannot write
        raise CacheError.of(path.parent, error) from error
