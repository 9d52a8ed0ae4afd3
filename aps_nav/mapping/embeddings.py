"""What an image-text model made of a panorama, kept so that any phrase can be looked for later."""

from dataclasses import dataclass

import msgspec
import numpy as np

MOST_VIEWS = 18  # of a panorama, whose embeddings are kept

_LEVELS = 127
_FLOAT = np.dtype("<f4")


@dataclass(frozen=True, eq=False)
class Embeddings:
    """For each of V views, the embedding of the whole view and then those of its parts: P in all.

    They mean something only to the text tower of the `model`, a hub name or a folder, whose weights have this `digest`.
    """

    model: str
    digest: str
    codes: np.ndarray  # (V, P, channels) int8
    steps: np.ndarray  # (V, P), by which the codes become unit vectors
    yaws: np.ndarray  # (V, P) of the middle of each, in the site's frame
    elevations: np.ndarray  # (V, P)
    spreads: np.ndarray  # (V, P) radians from its middle to its side
    rivals: np.ndarray  # (V, P) the logit of the common concept that fits it best, against which a phrase is judged

    @classmethod
    def of(cls, model: str, digest: str, vectors: np.ndarray, *layout: np.ndarray) -> "Embeddings":
        """Round unit `vectors` (V, P, channels) to a byte a channel. The `layout` is the last four fields."""
        steps = np.abs(vectors).max(axis=-1).clip(min=np.finfo(_FLOAT).tiny) / _LEVELS
        codes = np.rint(vectors / steps[..., None]).astype(np.int8)
        return cls(model, digest, codes, *(field.astype(_FLOAT) for field in (steps, *layout)))

    def logits(self, phrases: np.ndarray) -> np.ndarray:
        """(V, P, N) for the text tower's vectors (N, channels)."""
        flat = self.codes.reshape(-1, self.codes.shape[-1]).astype(np.float32) @ phrases.T
        return flat.reshape(*self.steps.shape, len(phrases)) * self.steps[..., None]

    def view_logits(self, phrases: np.ndarray) -> np.ndarray:
        """(V, N) the same for the whole views alone, which is far quicker."""
        return self.codes[:, 0].astype(np.float32) @ phrases.T * self.steps[:, :1]

    def to_bytes(self) -> bytes:
        """The form in which a site and a message hold them."""
        layout = np.stack([self.steps, self.yaws, self.elevations, self.spreads, self.rivals]).astype(_FLOAT)
        return msgspec.msgpack.encode(
            [self.model, self.digest, self.codes.shape, self.codes.tobytes(), layout.tobytes()]
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> "Embeddings | None":
        """The inverse of `to_bytes`; None for no bytes."""
        if not content:
            return None
        model, digest, shape, codes, layout = msgspec.msgpack.decode(content)
        fields = np.frombuffer(layout, _FLOAT).reshape(5, *shape[:2])
        return cls(model, digest, np.frombuffer(codes, np.int8).reshape(shape), *fields)
