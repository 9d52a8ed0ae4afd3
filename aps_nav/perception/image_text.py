"""The `siglip` source: an image-text model, which can look for anything that a phrase names."""

import cv2
import numpy as np
import torch
from torch.nn.functional import normalize
from transformers import SiglipVisionModel

from aps_nav.geometry import VIEWS
from aps_nav.perception.hub import fetch_folder
from aps_nav.perception.phrases import TOKENIZER_FILES, phrase_embeddings
from aps_nav.perception.pretrained import MODEL_FILES, Pixels, load_network
from aps_nav.perception.source import VIEW_SIZE, Views
from aps_nav.perception.words import PLACES, THINGS

FILES = (*MODEL_FILES, *TOKENIZER_FILES)

_BEST_PATCHES = 3
# (2, things) the weights of the patches and of the whole view. Some books on a shelf do not make a library.
_WEIGHTS = np.array([(0.5, 1.5) if thing in PLACES else (1.0, 0.5) for thing in THINGS], np.float32).T


class ImageText:
    """A SigLIP, by hub name or local folder. Only its image tower stays in memory."""

    kind = "siglip"
    things = THINGS
    most_views = VIEWS

    def __init__(self, model: str, device: torch.device) -> None:
        folder = fetch_folder(model, FILES)
        digest, phrases = phrase_embeddings(folder)
        self.name, self._phrases = f"{self.kind}-{digest}", phrases.to(device)
        self._network = load_network(SiglipVisionModel, folder, "siglip", device)
        self._pixels = Pixels(folder, self._network)

    @torch.inference_mode()
    def scores(self, views: Views) -> np.ndarray:
        """How well each phrase fits its best patches, and the whole view, compared with the other phrases.

        A view's embedding tells the room and its largest things. The pooling head also gives an embedding
        of each patch alone, and those find the lamp in the corner.
        """
        size = (self._network.config.image_size,) * 2
        squares = [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in views.pictures(VIEW_SIZE)]
        output = self._network(self._pixels(np.stack(squares)))
        tokens = output.last_hidden_state  # (n, patches, channels)
        patches = self._logits(self._network.head(tokens.flatten(0, 1)[:, None]).view_as(tokens))
        local = _best(patches) + _best(patches.log_softmax(dim=-1))
        both = torch.stack([local, self._logits(output.pooler_output)], dim=1)[..., : len(THINGS)]
        return (both.cpu().numpy() * _WEIGHTS).sum(axis=1)

    def _logits(self, embeddings: torch.Tensor) -> torch.Tensor:
        """(..., channels) to (..., phrases), less the mean over the phrases."""
        logits = normalize(embeddings.float(), dim=-1) @ self._phrases.T
        return logits - logits.mean(dim=-1, keepdim=True)


def _best(patches: torch.Tensor) -> torch.Tensor:
    """(n, patches, phrases) to (n, phrases)."""
    return patches.topk(_BEST_PATCHES, dim=1).values.mean(dim=1)
