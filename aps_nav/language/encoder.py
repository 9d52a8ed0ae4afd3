"""Word vectors from a pretrained text encoder, which has one for every word."""

from collections.abc import Sequence

import numpy as np
import torch

from aps_nav.errors import ApsError

_BATCH = 256


@torch.no_grad()
def encode_words(name: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    """Each word's mean-pooled vector, from a model on the Hugging Face hub or in a local folder."""
    from transformers import AutoModel, AutoTokenizer  # it takes seconds to import

    try:
        tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise ApsError(f"cannot load the text encoder {name}: {str(error).splitlines()[0]}") from error
    vectors = []
    for first in range(0, len(words), _BATCH):
        pieces = tokenizer(list(words[first : first + _BATCH]), padding=True, return_tensors="pt")
        vectors.append((model(**pieces).last_hidden_state * pieces.attention_mask[..., None]).sum(dim=1))
    return dict(zip(words, torch.nn.functional.normalize(torch.cat(vectors)).numpy(), strict=True))
