"""SigLIP's text tower in torch, which is loaded only to fill the cache."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from aps_nav.perception.pretrained import load_network

_BATCH = 16


class TextTower(nn.Module):
    """Tokens (n, length) to vectors (n, channels), whose product with an image's unit embedding is a logit."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        network = load_network("SiglipModel", folder, "siglip")
        self.text, self._scale = network.text_model, float(network.logit_scale.exp())

    def forward(self, tokens: Tensor) -> Tensor:
        """The vectors of a batch."""
        return normalize(self.text(tokens).pooler_output, dim=-1) * self._scale

    @torch.inference_mode()
    def embed(self, tokens: np.ndarray) -> np.ndarray:
        """The same for any number of phrases."""
        return torch.cat([self(batch) for batch in torch.from_numpy(tokens).split(_BATCH)]).numpy()
