"""The `siglip` source: an image-text model, which can look for anything that a phrase names."""

from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from aps_nav.files import Positive, read_json
from aps_nav.geometry import VIEWS
from aps_nav.mapping.embeddings import MOST_VIEWS, Embeddings
from aps_nav.mapping.observation import Panorama
from aps_nav.perception.cameras import decode
from aps_nav.perception.clarity import clarity
from aps_nav.perception.cutting import resized
from aps_nav.perception.glances import by_worth
from aps_nav.perception.hub import CONFIG_FILE, fetch_folder
from aps_nav.perception.panorama import cut_views
from aps_nav.perception.parts import parts_of
from aps_nav.perception.phrases import BACKGROUND, PROMPTS, TEXT_FILES, TextEncoder
from aps_nav.perception.pretrained import MODEL_FILES, load_network, read_scaling
from aps_nav.perception.runtime import Runtime
from aps_nav.perception.source import VIEW_SIZE, Views
from aps_nav.perception.words import PHRASE_OF_THING, PLACES, THINGS

FILES = tuple(dict.fromkeys((*MODEL_FILES, *TEXT_FILES)))

_SCORED = [PROMPTS.index(phrase) for phrase in (*PHRASE_OF_THING.values(), *BACKGROUND)]
_BEST_PATCHES = 3
# (2, things) the weights of the patches and of the whole view. Some books on a shelf do not make a library.
_WEIGHTS = np.array([(0.5, 1.5) if thing in PLACES else (1.0, 0.5) for thing in THINGS], np.float32).T


class _VisionConfig(msgspec.Struct, frozen=True):
    image_size: Positive = 224  # a configuration leaves out what `transformers` has as a default


class _Config(msgspec.Struct):
    vision_config: _VisionConfig = _VisionConfig()


class _Tower(nn.Module):
    """Pictures to embeddings (n, 1 + patches, channels): the whole view's, and then each patch's."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.siglip, self.scaling = load_network("SiglipVisionModel", folder, "siglip"), read_scaling(folder)

    def forward(self, pictures: Tensor) -> Tensor:
        output, head = self.siglip(self.scaling(pictures)), self.siglip.head
        # Attention over one patch only passes on that patch's value.
        attention, out = head.attention, head.attention.out_proj
        weight, bias = attention.in_proj_weight.chunk(3)[2], attention.in_proj_bias.chunk(3)[2]
        patches = linear(linear(output.last_hidden_state, weight, bias), out.weight, out.bias)
        patches = patches + head.mlp(head.layernorm(patches))
        return torch.cat([output.pooler_output[:, None], patches], dim=1).float()


class ImageText:
    """A SigLIP, by hub name or local folder. Only its image tower stays in memory."""

    kind = "siglip"
    things = THINGS
    most_views = VIEWS

    def __init__(self, model: str, runtime: Runtime) -> None:
        folder = fetch_folder(model, FILES)
        self._model = str(folder.resolve()) if folder == Path(model).expanduser() else model
        self._text = TextEncoder(model)
        self.name = f"{self.kind}-{self._text.prompts_digest}"
        self._phrases = torch.from_numpy(self._text.prompts[_SCORED]).to(runtime.device)
        side = read_json(folder / CONFIG_FILE, _Config, "model configuration").vision_config.image_size
        self._size = side, side
        self._embed = runtime.quickest(f"siglip-image-{self._text.digest}", lambda: _Tower(folder), self._size)

    def scores(self, views: Views) -> np.ndarray:
        """(n, things), as `scores_of` gives them."""
        return self.scores_of(self.embed(views.pictures(VIEW_SIZE)))

    @torch.inference_mode()
    def embed(self, pictures: Tensor) -> Tensor:
        """RGB uint8 (n, height, width, 3) to (n, 1 + patches, channels): the whole view's, and then each patch's."""
        return self._embed(resized(pictures, self._size))

    def condensed(self, embedded: Tensor, views: np.ndarray, clarities: np.ndarray) -> Embeddings:
        """What a site keeps of the embeddings of these `views` of a panorama, of which the best come first.

        A view with no clarity gets vectors of zero, which match no phrase.
        """
        kept = zip(embedded[:MOST_VIEWS].cpu().numpy(), views, strict=False)
        vectors, *layout = map(np.stack, zip(*(parts_of(*view) for view in kept), strict=True))
        vectors[clarities[: len(vectors)] == 0] = 0
        rivals = (vectors @ self._text.prompts.T).max(axis=-1)
        return Embeddings.of(self._model, self._text.digest, vectors, *layout, rivals)

    def embed_panorama(self, panorama: Panorama, most_views: int = MOST_VIEWS) -> Embeddings | None:
        """The embeddings that an extractor would give a stored panorama, with no backbone. None if it shows no view."""
        if not len(views := by_worth(panorama.visible)[:most_views]):
            return None
        pictures = cut_views(decode(panorama.jpeg), panorama.yaw, *VIEW_SIZE, views)
        return self.condensed(self.embed(torch.from_numpy(pictures)), views, np.array([*map(clarity, pictures)]))

    @torch.inference_mode()
    def scores_of(self, embedded: Tensor) -> np.ndarray:
        """How well each phrase fits its best patches, and the whole view, compared with the other phrases.

        A view's embedding tells the room and its largest things. The pooling head also gives an embedding
        of each patch alone, and those find the lamp in the corner.
        """
        logits = self._logits(embedded)
        whole, patches = logits[:, 0], logits[:, 1:]
        local = _best(patches) + _best(patches.log_softmax(dim=-1))
        both = torch.stack([local, whole], dim=1)[..., : len(THINGS)]
        return (both.cpu().numpy() * _WEIGHTS).sum(axis=1)

    def _logits(self, embeddings: Tensor) -> Tensor:
        """(..., channels) to (..., phrases), less the mean over the phrases."""
        logits = normalize(embeddings, dim=-1) @ self._phrases.T
        return logits - logits.mean(dim=-1, keepdim=True)


def _best(patches: Tensor) -> Tensor:
    """(n, patches, phrases) to (n, phrases)."""
    return patches.topk(_BEST_PATCHES, dim=1).values.mean(dim=1)
