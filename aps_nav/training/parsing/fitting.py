"""Fine-tuning a pretrained sentence encoder as the parser. A run resumes, and a seed gives the same batches."""

import random
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from aps_nav.errors import ApsError
from aps_nav.files import exclusive, replacing
from aps_nav.language.labels import ACTS, NO_ROLE, QUOTES, ROLES
from aps_nav.language.lexicon import MOTIONS, SMALL_WORDS
from aps_nav.language.network import VOCABULARY_FILE, Encoding, ParserNetwork, Tokenizer, save_network
from aps_nav.perception.hub import WEIGHTS_FILE, fetch_folder
from aps_nav.training.parsing import corpora
from aps_nav.training.parsing.grammar import Grammar
from aps_nav.training.parsing.markup import SENTENCES, Chunk, Sentence, read_lines, read_sentence
from aps_nav.training.parsing.variants import Variants

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STATE_FILE = "training_state.safetensors"

_ROUND = 1024  # sentences that are drawn at once, and batched by their length
_BATCH_TOKENS = 600
_MOST_TOKENS = 200
_RATE, _HEAD_RATE, _WARM_UP = 2e-4, 2e-3, 0.06
_OPENING = 3  # tokens, such as "go to the", which in an order are no chore
_SMOOTHING = 0.01
_WORD_WEIGHT = 0.25  # of one word's loss, beside a text's
# The roles that a word may have in a corpus that labels none; and those that a word such as "the" or "go" may have.
_UNLABELLED = torch.tensor([role not in ("avoid", "keep", "away", "face", "wait", "back", "move") for role in ROLES])
_UNLABELLED_SMALL = torch.tensor([role in (NO_ROLE, "chore") for role in ROLES])
_BERT_NAMES = {
    "embeddings.word_embeddings": "pieces", "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments", "embeddings.LayerNorm": "norm", "encoder.layer": "layers",
    "attention.output.dense": "self_attn.out_proj", "attention.output.LayerNorm": "norm1",
    "intermediate.dense": "linear1", "output.dense": "linear2", "output.LayerNorm": "norm2",
}  # fmt: skip

Source = tuple[Callable[[random.Random], Sentence], float]  # and its weight


@dataclass(frozen=True)
class Example:
    """A sentence as the network reads it, with a chunk for each word."""

    sentence: Sentence
    words: Encoding
    chunks: list[Chunk]
    begins: list[bool]
    is_small: list[bool]


def sources_of(data: Path | None, own: Sequence[Path] = ()) -> list[Source]:
    """The grammar, the model-written sentences, any of the user's `own`, and the corpora that `data` holds."""
    files = [*sorted(SENTENCES.glob("labelled_*.txt")), *own]
    pools = [([read_sentence(line) for path in files for line in read_lines(path)], 66.0)]
    for pattern, read, weight in (
        ("r2r/R2R_train.json", corpora.read_directions, 6.0),
        ("r2r/REVERIE_train.json", corpora.read_goals, 6.0),
        ("r2r/RxR_ends_train.json", corpora.read_directions, 0.3),
        ("stata/*/directions.json", corpora.read_stata, 0.2),
        ("huric*.jsonl", corpora.read_huric, 1.0),
    ):
        pools.append(([one for path in sorted(data.glob(pattern) if data else ()) for one in read(path)], weight))
    if data and not any(pool for pool, _ in pools[1:]):
        raise ApsError(f"{data} holds none of r2r/, stata/ and huric*.jsonl")
    return [(Grammar().sentence, 24.0), *((partial(_drawn, pool), weight) for pool, weight in pools if pool)]


def train_parser(
    sources: Sequence[Source], out: Path, encoder: str, rounds: int, seed: int
) -> Iterator[tuple[int, float]]:
    """Train into a folder from where any run there stopped. Yields the rounds that are done, and the last's loss."""
    pretrained, choices = fetch_folder(encoder, (VOCABULARY_FILE, WEIGHTS_FILE)), Grammar().choices
    variants, tokenizer = (
        Variants(choices["room"], choices["thing"], choices["odd"]),
        Tokenizer(pretrained / VOCABULARY_FILE),
    )
    torch.manual_seed(seed)
    network = _pretrained(pretrained / WEIGHTS_FILE)
    heads = [*network.text_head.parameters(), *network.word_head.parameters(), *network.segments.parameters()]
    optimiser = torch.optim.AdamW([{"params": own} for own in (list(network.layers.parameters()), heads)], fused=True)
    with exclusive(out, "training run"):
        for number in range(_resume(out / STATE_FILE, network, optimiser), rounds):
            chance = random.Random(f"{seed} {number}")
            torch.manual_seed(chance.getrandbits(32))
            draws = chance.choices(*zip(*sources, strict=True), k=_ROUND)
            batches = _batches([_example(variants(draw(chance), chance), tokenizer) for draw in draws])
            total = 0.0
            for at, batch in enumerate(chance.sample(batches, len(batches))):
                done = (number + (at + 1) / len(batches)) / rounds
                for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
                    group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                optimiser.zero_grad()
                (loss := _loss(network, batch) * len(batches) / _ROUND).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
                optimiser.step()
                total += loss.item() / len(batches)
            _save_state(out / STATE_FILE, network, optimiser, number + 1)
            yield number + 1, total
        shutil.copyfile(pretrained / VOCABULARY_FILE, out / VOCABULARY_FILE)
        save_network(network, out)


def _drawn(pool: Sequence[Sentence], chance: random.Random) -> Sentence:
    return chance.choice(pool)


def _example(sentence: Sentence, tokenizer: Tokenizer) -> Example:
    owners = [number for number, chunk in enumerate(sentence.chunks) for _ in chunk.text]
    names = [(at, at + 1) for at, owner in enumerate(owners) if sentence.chunks[owner].is_name]
    words = tokenizer(sentence.text.translate(QUOTES).rstrip(". \r\n"), names)
    numbers = [owners[start] for start, _ in words.bounds]
    begins = [number != before for number, before in zip(numbers, [-1, *numbers], strict=False)]
    is_small = [sentence.text[start:end].lower() in SMALL_WORDS | MOTIONS | {",", "."} for start, end in words.bounds]
    return Example(sentence, words, [sentence.chunks[number] for number in numbers], begins, is_small)


def _batches(examples: Sequence[Example]) -> list[list[Example]]:
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda one: len(one.words.tokens)):
        if len(example.words.tokens) > _MOST_TOKENS:
            break
        if (len(batches[-1]) + 1) * len(example.words.tokens) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(example)
    return batches


def _loss(network: ParserNetwork, batch: Sequence[Example]) -> Tensor:
    logits = network([example.words for example in batch])
    acts = torch.tensor([[act in example.sentence.acts for act in ACTS] for example in batch])
    rows = [row for row, example in enumerate(batch) for _ in example.chunks]
    columns = [first for example in batch for first in example.words.firsts]
    chunks = [chunk for example in batch for chunk in example.chunks]
    roles = functional.one_hot(torch.tensor([ROLES.index(chunk.role) for chunk in chunks]), len(ROLES)).bool()
    is_partial = torch.tensor([batch[row].sentence.is_partial for row in rows])
    is_small = torch.tensor([is_small for example in batch for is_small in example.is_small])
    is_opening = torch.tensor(columns) <= _OPENING
    roles[is_partial], roles[is_partial & is_small] = _UNLABELLED, _UNLABELLED_SMALL
    roles[is_partial & is_small & is_opening, ROLES.index("chore")] = False
    in_span = torch.tensor([chunk.role != NO_ROLE for chunk in chunks])
    begins = torch.tensor([begin for example in batch for begin in example.begins]).float()
    phases = torch.tensor([chunk.phase for chunk in chunks])
    spans = functional.binary_cross_entropy_with_logits(logits.begins[rows, columns], begins, reduction="none")
    spans = spans + functional.cross_entropy(logits.phases[rows, columns], phases, reduction="none")
    return _surprise(logits.acts, acts) + _WORD_WEIGHT * (
        _surprise(logits.roles[rows, columns], roles) + spans[in_span].sum()
    )


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    """The summed cross-entropy where any of several classes is right, with label smoothing."""
    chances = logits.log_softmax(dim=-1)
    return -(chances.masked_fill(~right, -torch.inf).logsumexp(dim=-1) + _SMOOTHING * chances.mean(dim=-1)).sum()


def _pretrained(path: Path) -> ParserNetwork:
    """The word embeddings stay frozen, so that words which training never saw keep their neighbours."""
    names = re.compile("|".join(map(re.escape, _BERT_NAMES)))
    tensors = {names.sub(lambda found: _BERT_NAMES[found[0]], name): one for name, one in load_file(path).items()}
    if "pieces.weight" not in tensors:
        raise ApsError(f"{path} holds no BERT; name an encoder such as {ENCODER}")
    for name in [name for name in tensors if ".query." in name]:
        joined = torch.cat([tensors[name.replace("query", part)] for part in ("query", "key", "value")])
        tensors[name.replace("attention.self.query.", "self_attn.in_proj_")] = joined
    network = ParserNetwork.shaped_as(tensors)
    network.load_state_dict({name: tensors.get(name, own) for name, own in network.state_dict().items()})
    for frozen in (network.pieces, network.positions, network.norm):
        frozen.requires_grad_(False)
    return network


def _save_state(path: Path, network: ParserNetwork, optimiser: torch.optim.Optimizer, rounds: int) -> None:
    moments = {f"{at}/{name}": one for at, own in optimiser.state_dict()["state"].items() for name, one in own.items()}
    with replacing(path) as scratch:
        save_file(network.state_dict() | moments | {"rounds": torch.tensor(rounds)}, scratch)


def _resume(path: Path, network: ParserNetwork, optimiser: torch.optim.Optimizer) -> int:
    """Returns the rounds that are done."""
    if not path.exists():
        return 0
    tensors, state = load_file(path), optimiser.state_dict()
    network.load_state_dict({name: tensors[name] for name in network.state_dict()})
    for at, name in (key.split("/") for key in tensors if "/" in key):
        state["state"].setdefault(int(at), {})[name] = tensors[f"{at}/{name}"]
    optimiser.load_state_dict(state)
    return int(tensors["rounds"])
