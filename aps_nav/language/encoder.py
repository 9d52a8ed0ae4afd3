"""Vectors from a pretrained text encoder, which has one for every word or sentence."""

from collections.abc import Sequence

import numpy as np
import torch

from aps_nav.errors import ApsError

_BATCH = 256


@torch.no_grad()
def encode_texts(name: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Each text's mean-pooled vector, from a model on the Hugging Face hub or in a local folder."""
    from transformers import AutoModel, AutoTokenizer  # it takes seconds to import

    try:
        tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise ApsError(f"cannot load the text encoder {name}: {str(error).splitlines()[0]}") from error
    vectors, by_length = [], sorted(texts, key=len)  # to save on padding
    for first in range(0, len(texts), _BATCH):
        pieces = tokenizer(by_length[first : first + _BATCH], padding=True, truncation=True, return_tensors="pt")
        vectors.append((model(**pieces).last_hidden_state * pieces.attention_mask[..., None]).sum(dim=1))
    found = dict(zip(by_length, torch.nn.functional.normalize(torch.cat(vectors)).numpy(), strict=True))
    return {text: found[text] for text in texts}
