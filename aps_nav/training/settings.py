"""The settings of a training run, and of an adaptation."""

from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from aps_nav.files import Count, Positive, Share
from aps_nav.models.config import Sizes
from aps_nav.models.precision import Precision
from aps_nav.settings import ADAPT_STEPS
from aps_nav.training.learner import Optimizer

Rate = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Steps(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The number of batches in each stage, in the order in which they run."""

    follower: Positive = 1500
    speaker: Positive = 4500
    sampler: Count = 200
    adversarial: Count = 300
    augmented: Count = 500
    fine_tune: Count = 500
    reinforce: Count = 300  # only for a navigator that is reinforced, as RCM is
    aligner: Positive = 3500  # for each


class Rewards(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What reinforcement learning strives for."""

    discount: Rate = 0.95
    intrinsic: Annotated[float, msgspec.Meta(ge=0, le=1e3)] = 2.0  # the weight of the matching critic's reward


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything but the data that decides what a run produces."""

    seed: Count = 0
    navigator: str = "follower"  # or seq2seq, rcm, or a plug-in's name
    paths: Literal["aps", "random"] = "aps"  # where the augmented data's paths come from
    steps: Steps = Steps()
    sizes: Sizes = Sizes()
    batch: Positive = 64
    ranking_batch: Positive = 40  # for the speaker and the aligners
    learning_rate: Rate = 2e-3
    ranking_learning_rate: Rate = 3e-3
    fine_tune_learning_rate: Rate = 5e-4
    sampler_learning_rate: Rate = 3e-5
    reinforcement_learning_rate: Rate = 1e-4
    optimizer: Optimizer = "adamw_cosine"
    weight_decay: Share = 0.1
    precision: Precision = "auto"
    rewards: Rewards = Rewards()
    student_forcing: Share = 0.0  # the share of episodes in which the follower takes its own moves
    unmapped: Share = 0.25  # the share that see nothing of viewpoints ahead; with all, it never uses a map
    mirrored: Share = 0.5  # the share in which it has left and right swapped
    spoiled: bool = True  # some buildings have their landmarks thinned and falsified
    thinned: Share = 0.24  # the share of the batches that are on thinned graphs; half of that for the follower
    respaced: Share = 0.7  # the share of the speaker's and the aligners' batches that are on other viewpoints
    speaker_temperature: Share = 0.8
    min_word_count: Positive = 2
    landmark_words: Positive = 304
    hold_out: Count = 0  # training buildings set aside for validation


def by_viewpoints(settings: Settings) -> Settings:
    """The settings with a step at each viewpoint and no other viewpoints, as those of release 0.1.0 all were."""
    return replace(settings, respaced=0, sizes=replace(settings.sizes, stride=0))


class Adaptation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of the adaptation to one site."""

    seed: Count = 0
    steps: Count = ADAPT_STEPS
    batch: Positive = 96
    speaker_temperature: Share = 0.8
    # "atlas" fits an `EdgeAdapter`. "network" fine-tunes every weight, as the paper does, by Adam with the rates below.
    learns: Literal["atlas", "network"] = "atlas"
    learning_rate: Rate = 1e-5
    weight_decay: Share = 0.0
