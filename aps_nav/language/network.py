"""The parser's network: a small BERT with one head for a text's act, and three for each word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn

from aps_nav.errors import ApsError
from aps_nav.files import reading, replacing
from aps_nav.language.labels import ACTS, PHASES, ROLES

MODEL_FILE, VOCABULARY_FILE = "parser.safetensors", "vocab.txt"
MAX_TOKENS = 512

_HEAD_WIDTH = 32
_DROPOUT = 0.1
_SCALE = ".scale"  # ends the name of a matrix's scale for each row, in a file
_LEVELS = 127


@dataclass(frozen=True)
class Encoding:
    """A text's tokens. A word is labelled at its first token."""

    tokens: list[int]
    is_name: list[bool]  # for each token: it is part of a name that the site has
    firsts: list[int]  # for each word
    bounds: list[tuple[int, int]]  # for each word, in characters


class Logits(NamedTuple):
    """For B texts of T tokens."""

    acts: Tensor  # (B, acts)
    roles: Tensor  # (B, T, roles)
    begins: Tensor  # (B, T) that a new span begins here
    phases: Tensor  # (B, T, phases)


class Tokenizer:
    """WordPiece, as the pretrained encoder had it."""

    def __init__(self, vocabulary: Path) -> None:
        with reading(vocabulary, "parser's vocabulary", TypeError):
            lines = vocabulary.read_text("utf-8").removesuffix("\n").split("\n")
            self._pieces = BertWordPieceTokenizer({piece: number for number, piece in enumerate(lines)})

    def __call__(self, text: str, names: Sequence[tuple[int, int]] = ()) -> Encoding:
        encoding, firsts, bounds = self._pieces.encode(text), list[int](), list[tuple[int, int]]()
        for at, (word, (start, end)) in enumerate(zip(encoding.word_ids, encoding.offsets, strict=True)):
            if word == len(firsts):
                firsts.append(at)
                bounds.append((start, end))
            elif word is not None:
                bounds[-1] = bounds[-1][0], end
        is_name = [end > 0 and any(a <= start < b for a, b in names) for start, end in encoding.offsets]
        return Encoding(encoding.ids, is_name, firsts, bounds)


class ParserNetwork(nn.Module):
    """BERT's embeddings of the two segments tell the words of a site's names from the others."""

    def __init__(self, pieces: int, width: int, layers: int) -> None:
        super().__init__()
        self.pieces, self.positions = nn.Embedding(pieces, width), nn.Embedding(MAX_TOKENS, width)
        self.segments, self.norm = nn.Embedding(2, width), nn.LayerNorm(width, 1e-12)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, width // _HEAD_WIDTH, 4 * width, 0.0, "gelu", 1e-12, batch_first=True)
            for _ in range(layers)
        )
        self.dropout = nn.Dropout(_DROPOUT)
        self.text_head, self.word_head = nn.Linear(2 * width, len(ACTS)), nn.Linear(width, len(ROLES) + 1 + PHASES)

    @classmethod
    def shaped_as(cls, tensors: Mapping[str, Tensor]) -> "ParserNetwork":
        """A new network of the size that some weights have."""
        pieces, width = tensors["pieces.weight"].shape
        return cls(pieces, width, sum(name.endswith("norm1.bias") for name in tensors))

    def forward(self, texts: Sequence[Encoding]) -> Logits:
        tokens, is_name = (
            nn.utils.rnn.pad_sequence([torch.tensor(getattr(text, field)).long() for text in texts], batch_first=True)
            for field in ("tokens", "is_name")
        )
        lengths = torch.tensor([len(text.tokens) for text in texts])
        padding = torch.arange(tokens.shape[1]) >= lengths[:, None]
        states = self.norm(self.pieces(tokens) + self.positions.weight[: tokens.shape[1]] + self.segments(is_name))
        for layer in self.layers:
            states = layer(self.dropout(states), src_key_padding_mask=padding)
        mean = states.masked_fill(padding[..., None], 0).sum(dim=1) / lengths[:, None]
        roles, begins, phases = self.word_head(states).split([len(ROLES), 1, PHASES], dim=-1)
        return Logits(self.text_head(torch.cat([states[:, 0], mean], dim=1)), roles, begins[..., 0], phases)


def save_network(network: ParserNetwork, folder: Path) -> None:
    """Write the weights, with each matrix in 8 bits."""
    tensors = network.state_dict()
    for name in [name for name, tensor in tensors.items() if tensor.dim() == 2]:
        scale = tensors[name + _SCALE] = tensors[name].abs().amax(dim=1, keepdim=True).clamp_min(1e-12) / _LEVELS
        tensors[name] = (tensors[name] / scale).round().to(torch.int8)
    with replacing(folder / MODEL_FILE) as scratch:
        save_file(tensors, scratch)


def load_network(folder: Path) -> ParserNetwork:
    """The network in a folder, ready to read."""
    with reading(folder / MODEL_FILE, "parser", SafetensorError, KeyError):
        stored = load_file(folder / MODEL_FILE)
        tensors = {name: one * stored.get(name + _SCALE, 1) for name, one in stored.items() if _SCALE not in name}
        network = ParserNetwork.shaped_as(tensors)
    try:
        network.load_state_dict(tensors, assign=True)
    except RuntimeError as error:
        raise ApsError(f"the parser in {folder} has other labels than this release; train it again") from error
    return network.eval().requires_grad_(False)
