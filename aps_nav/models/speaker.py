"""The speaker (equation 3): from a path to an instruction."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aps_nav.language.kinds import names_only_a_goal
from aps_nav.language.vocabulary import END, PAD, START, UNKNOWN, Vocabulary
from aps_nav.models.config import ModelConfig
from aps_nav.models.dropout import Dropout
from aps_nav.models.layers import BiLstm, Lstm, landmark_tokens, sample
from aps_nav.models.resampling import resampled
from aps_nav.models.step_features import GLANCES, StepEncoder, StepFeatures, WordEmbedding
from aps_nav.models.syncs import can_end
from aps_nav.models.tree import Tree, align
from aps_nav.models.walk import PanoramicEnv

TOKENS_A_STEP, LEAST_TOKENS = 10, 30  # the most that it says is the first for each step, and the second on top

_BLEND = 64  # units in which a step and the words so far meet
_ECHO = 0.7  # how much of a word's match is left at the next word
_FORGOTTEN = 0.05


class Speaker(nn.Module):
    """Goes through a path step by step. Before each word it either moves on, or says the word about this step.

    The paper's speaker attends freely. This one sums over the alignments that keep the order of the steps, as a
    hidden Markov model does: it learns from far less training, and it fits routes of any length.
    """

    spoken: Tensor  # the tokens that it can say, landmarks first
    classes: Tensor  # each token's place among those

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        sizes, self._vocabulary = config.sizes, Vocabulary(config.vocabulary)
        landmarks, self._stride = landmark_tokens(config).tolist(), sizes.stride
        spoken = list(dict.fromkeys([*landmarks, *range(min(sizes.spoken, len(config.vocabulary)))]))
        classes = torch.full((len(config.vocabulary),), spoken.index(UNKNOWN))
        classes[spoken] = torch.arange(len(spoken))
        self.register_buffer("spoken", torch.tensor(spoken), persistent=False)
        self.register_buffer("classes", classes, persistent=False)
        self.words = WordEmbedding(config)
        self.surveyor = StepEncoder(config)  # the name is a key in saved weights
        self.encoder = BiLstm(sizes.hidden, sizes.hidden // 2)
        self.step = nn.Linear(sizes.hidden + sizes.hidden // 2 + 1, 2 * _BLEND)
        self.reader = Lstm(sizes.word, sizes.hidden)
        self.state = nn.Linear(sizes.hidden, 2 * _BLEND)
        self.echo = nn.Linear(GLANCES, _BLEND, bias=False)
        self.grammar = nn.Linear(sizes.hidden, len(spoken))
        self.grounding = nn.Linear(_BLEND, len(spoken), bias=False)
        self.controls = nn.Linear(_BLEND, GLANCES + 1)  # where to look for the next word, and whether to move on
        self.salience = nn.Parameter(torch.ones(len(landmarks)))
        self.dropout = Dropout(sizes.view_dropout)
        with torch.no_grad():
            self.controls.bias[:GLANCES], self.controls.bias[GLANCES] = 0.3, -1.5

    def forward(self, walk: PanoramicEnv, paths: Tensor, tokens: Tensor) -> Tensor:
        """(B,) the negative log-likelihood of `tokens` (B, L), or of one row for all, given `paths` (B, T)."""
        return self.judge(self.steps_of(walk, paths), tokens)[0]

    def steps_of(self, walk: PanoramicEnv, paths: Tensor) -> Tree:
        """The `paths` (B, T), in the steps that it speaks of."""
        tree = Tree.of_paths(walk, paths)
        return resampled(tree, tree.lasts, self._stride)[0]

    def judge(self, tree: Tree, tokens: Tensor, probe: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The same for a tree from `steps_of`, and the glances of its steps.

        The gradient at a `probe` (n, L) of zeros is minus the chance that each token is about each step.
        """
        steps, sights, last, glances = self._encode(tree)
        # A command that names only its goal begins with another token, so that `describe` never writes one.
        is_goal = torch.from_numpy(names_only_a_goal(tokens.cpu().numpy(), self._vocabulary)).to(tokens.device)
        previous = torch.cat([torch.where(is_goal, END, START)[:, None], tokens[:, :-1]], dim=1)
        read = self.dropout(self.reader(self.dropout(self.words(self.words.forget(previous, _FORGOTTEN))))[0])
        rows = tree.walkers if len(tokens) > 1 else torch.zeros_like(tree.walkers)
        said = self.classes[tokens][rows]

        places = torch.arange(tokens.shape[1], device=tokens.device)
        fading = (_ECHO ** (places[:, None] - places - 1).clamp_min(0)).tril(-1)
        echoes = fading @ sights.gather(2, said[:, None].expand(-1, GLANCES, -1)).mT
        state, grammar = self.state(read).index_select(0, rows), self.grammar(read).index_select(0, rows)
        logits, moving = self._predict(state, grammar, steps[:, None], sights, echoes)
        saying = -functional.cross_entropy(logits.flatten(0, 1), said.flatten(), reduction="none").view_as(said)
        dwelling = saying + functional.logsigmoid(-moving) * ~last[:, None] + (0 if probe is None else probe)

        reached = align(tree, dwelling, functional.logsigmoid(moving).index_select(0, tree.parents)) + dwelling
        ends = reached.gather(1, (tokens != PAD).sum(dim=1, keepdim=True)[rows] - 1)[:, 0]
        return -tree.by_walker(ends * last).sum(dim=1), glances

    @torch.no_grad()
    def describe(self, walk: PanoramicEnv, paths: Tensor, temperature: float) -> Tensor:
        """(B, L) an instruction for each path. A temperature of 0 takes the likeliest words."""
        tree = self.steps_of(walk, paths)
        steps, sights, last, _ = self._encode(tree)
        token, ended = torch.full_like(walk.node, START), torch.zeros_like(walk.stopped)
        belief, echoes = (tree.depths == 0).float(), torch.zeros(len(steps), 1, GLANCES, device=steps.device)
        memory, tokens = None, []
        unsaid, end = self.classes[[PAD, UNKNOWN, START]], self.classes[END, None]
        for place in range(LEAST_TOKENS + TOKENS_A_STEP * len(tree.levels)):
            read, memory = self.reader(self.words(token[:, None]), memory)
            state, grammar = self.state(read)[tree.walkers], self.grammar(read)[tree.walkers]
            logits, moving = self._predict(state, grammar, steps[:, None], sights, echoes)
            moving = moving[:, 0].sigmoid() * ~last
            belief = _advance(tree, belief, moving)
            chances = logits[:, 0].softmax(dim=1) * belief[:, None]
            chances[:, end] *= last[:, None]
            chances.index_fill_(1, unsaid, 0)
            mixed = tree.by_walker(chances).sum(dim=1).log()
            said = sample(mixed / temperature) if temperature else mixed.argmax(dim=1)
            belief = chances.gather(1, said[tree.walkers, None])[:, 0]
            belief = belief / tree.by_walker(belief).sum(dim=1)[tree.walkers]
            echoes = _ECHO * echoes + sights.take_along_dim(said[tree.walkers, None, None], dim=2).mT
            token = self.spoken[said]
            tokens.append(token.masked_fill(ended, PAD))
            ended = ended | (token == END)
            if can_end(ended, place):
                break
        return torch.stack(tokens, dim=1)

    def _encode(self, tree: Tree) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """For each step: its embedding, its support (GLANCES, spoken) for each word, if it is last, and its glances."""
        scenery, world = StepFeatures.of(tree), tree.world
        steps, glances = self.surveyor(scenery, self.words)
        counts = tree.walkers.bincount()
        last = tree.depths == counts[tree.walkers] - 1
        around = tree.by_step(self.encoder(tree.by_walker(steps), tree.by_walker(torch.ones_like(last))))
        steps = self.step(torch.cat([self.dropout(torch.cat([steps, 2 * around], dim=1)), 3 * last[:, None]], dim=1))
        meanings = self.surveyor.meanings(self.words(self.spoken))
        sights = glances @ meanings.T / meanings.shape[1] ** 0.5
        if len(self.salience):
            seen = scenery.glance(world.views[tree.nodes].float(), world.surroundings[tree.nodes]).sqrt()
            sights = sights + functional.pad(2 * self.salience * seen, (0, len(self.spoken) - len(self.salience)))
        return steps, sights, last, glances

    def _predict(
        self, state: Tensor, grammar: Tensor, steps: Tensor, sights: Tensor, echoes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """For n steps and L places in the text: logits of the next word (n, L, spoken), and of moving on (n, L)."""
        (shift, gate), (own, offered) = state.chunk(2, dim=2), steps.chunk(2, dim=2)
        blend = functional.gelu(shift + own + (1 + gate) * (offered + self.echo(echoes)))
        controls = self.controls(blend)
        logits = torch.addmm(grammar.flatten(0, 1), blend.flatten(0, 1), self.grounding.weight.T).view_as(grammar)
        return torch.baddbmm(logits, controls[..., :GLANCES], sights).float(), controls[..., GLANCES].float()


def _advance(tree: Tree, belief: Tensor, moving: Tensor) -> Tensor:
    """(n,) the chance of being at each step once the speaker has moved on as often as it wants."""
    passing = tree.descend(lambda before, own, coming: own + before * coming, belief, moving[tree.parents])
    return passing * (1 - moving)
