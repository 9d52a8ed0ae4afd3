"""The settings of a training run, and of an adaptation."""

from typing import Annotated

import msgspec

from aps_nav.files import Count, Positive, Share
from aps_nav.models.config import Sizes
from aps_nav.stack.arguments import ADAPT_STEPS

Rate = Annotated[float, msgspec.Meta(gt=0, le=1)]


class Steps(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The number of batches in each stage, in the order in which they run."""

    follower: Positive = 1500
    speaker: Positive = 4500
    sampler: Positive = 200
    adversarial: Positive = 300
    augmented: Count = 500
    fine_tune: Count = 500
    aligner: Positive = 3500  # for each


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Everything but the data that decides what a run produces."""

    seed: Count = 0
    steps: Steps = Steps()
    sizes: Sizes = Sizes()
    batch: Positive = 64
    ranking_batch: Positive = 40  # for the speaker and the aligners
    learning_rate: Rate = 2e-3
    ranking_learning_rate: Rate = 3e-3
    fine_tune_learning_rate: Rate = 5e-4
    sampler_learning_rate: Rate = 3e-5
    weight_decay: Share = 0.1
    student_forcing: Share = 0.0  # the share of episodes in which the follower takes its own moves
    unmapped: Share = 0.25  # the share that see nothing of viewpoints ahead
    thinned: Share = 0.24  # the share of the batches that are on thinned graphs; half of that for the follower
    speaker_temperature: Share = 0.8
    min_word_count: Positive = 2
    landmark_words: Positive = 304
    hold_out: Count = 0  # training buildings set aside for validation


class Adaptation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of the adaptation to one site."""

    seed: Count = 0
    steps: Count = ADAPT_STEPS
    batch: Positive = 32
    learning_rate: Rate = 3e-5  # the paper has 1e-5, and takes more steps
    speaker_temperature: Share = 0.8
