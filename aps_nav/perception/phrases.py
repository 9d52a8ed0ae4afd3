"""SigLIP's vectors of phrases. Those of the concepts are kept in the cache, and any other takes the int8 text tower."""

import hashlib
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from aps_nav.concepts import LOOKED_FOR
from aps_nav.files import Positive, read_json, reading
from aps_nav.perception.hub import (
    CONFIG_FILE,
    DIGEST_LENGTH,
    WEIGHTS_FILE,
    cache_folder,
    caching,
    digest_of,
    fetch_folder,
)

if TYPE_CHECKING:
    from aps_nav.perception.compiled import openvino

SIGLIP = "google/siglip-base-patch16-224"
TOKENIZER_FILE, _TOKENIZER_CONFIG_FILE = "tokenizer.json", "tokenizer_config.json"
TEXT_FILES = (CONFIG_FILE, TOKENIZER_FILE, _TOKENIZER_CONFIG_FILE, WEIGHTS_FILE)

# These compete with the concepts, so that a bare wall need not be a whiteboard. They are never reported.
BACKGROUND = (
    *("a blank wall", "a floor", "a ceiling", "a glass wall", "a city skyline", "the sky", "a ceiling light"),
    *("a wooden surface", "a concrete wall", "an empty room", "a blurry image", "a dark image"),
)
PROMPTS = (*(concept.prompt for concept in LOOKED_FOR), *BACKGROUND)

_KEY = "embeddings"
_CACHED = 1024  # phrases
_SAMPLE_STRIDE = 6  # of the prompts, for the ranges of the quantised tower


class _TextConfig(msgspec.Struct, frozen=True):
    max_position_embeddings: Positive = 64  # a configuration leaves out what `transformers` has as a default


class _Config(msgspec.Struct):
    text_config: _TextConfig = _TextConfig()


class _TokenizerConfig(msgspec.Struct):
    pad_token: str


class TextEncoder:
    """A SigLIP, by hub name or local folder. A vector's product with an image's unit embedding is a logit."""

    def __init__(self, model: str) -> None:
        self._folder = fetch_folder(model, TEXT_FILES)
        self.digest = digest_of(self._folder)
        self.prompts_digest = hashlib.sha256("\n".join([self.digest, *PROMPTS]).encode()).hexdigest()[:DIGEST_LENGTH]
        self.embed = lru_cache(_CACHED)(self._embed)

    @cached_property
    def prompts(self) -> np.ndarray:
        """(prompts, channels), for `PROMPTS`."""
        path = cache_folder() / f"phrases-{self.prompts_digest}.safetensors"
        if not path.exists():
            from aps_nav.perception.text_tower import TextTower

            vectors = TextTower(self._folder).embed(self._tokens(*PROMPTS))
            with caching(path) as scratch:
                scratch.write_bytes(save({_KEY: vectors}))
        with reading(path, "cached file", SafetensorError, KeyError):
            return load_file(path)[_KEY]

    def _embed(self, phrase: str) -> np.ndarray:
        """(channels,) for a phrase such as "a teal armchair"."""
        return (
            self.prompts[PROMPTS.index(phrase)] if phrase in PROMPTS else self._tower.infer(self._tokens(phrase))[0][0]
        )

    @cached_property
    def _tower(self) -> "openvino.InferRequest":
        from aps_nav.perception.compiled import compile_cached

        return compile_cached(f"siglip-text-{self.digest}", self._convert, threads=1)

    def _convert(self) -> "openvino.Model":
        import torch

        from aps_nav.perception.cpu_runtime import to_int8
        from aps_nav.perception.text_tower import TextTower

        samples = torch.from_numpy(self._tokens(*PROMPTS[::_SAMPLE_STRIDE]))
        return to_int8("SigLIP's text tower", TextTower(self._folder), samples, samples[:1].shape)

    def _tokens(self, *phrases: str) -> np.ndarray:
        return np.array([self._tokenizer.encode(f"a photo of {phrase}.").ids for phrase in phrases], np.int64)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        """SigLIP reads a text's meaning at the last position, so the padding must be as long as in its training."""
        folder = self._folder
        length = read_json(folder / CONFIG_FILE, _Config, "model configuration").text_config.max_position_embeddings
        pad = read_json(folder / _TOKENIZER_CONFIG_FILE, _TokenizerConfig, "tokenizer").pad_token
        with reading(folder, "tokenizer", Exception):  # the library raises no narrower class
            tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(pad_id=tokenizer.token_to_id(pad), pad_token=pad, length=length)
        return tokenizer
