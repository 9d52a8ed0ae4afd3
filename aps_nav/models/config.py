"""What fixes a model's shape and the meaning of its input."""

from typing import Annotated, Literal

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import Count, Finite, Positive, Share
from aps_nav.mapping.observation import Observation


class ObservationSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The observation kind: evidence for `landmarks`, or `channels` features of one `backbone`."""

    kind: Literal["landmarks", "features"]
    channels: Positive
    landmarks: tuple[str, ...] = ()
    backbone: str = ""

    def check_backbone(self, backbone: str) -> None:
        """Refuse a source that does not fit this spec. A source without features has no backbone."""
        backbone = backbone.partition("+")[0]  # what follows names the sources of landmarks
        if self.kind == "features" and backbone != self.backbone:
            given = f"features of {backbone}" if backbone else "no features"
            raise ApsError(f"the weights need features of {self.backbone}, but the source gives {given}")

    def check(self, observation: Observation) -> None:
        """Refuse an observation of another kind or backbone."""
        features = observation.features
        self.check_backbone(observation.backbone)
        if self.kind == "features" and features is not None and features.shape[1] != self.channels:
            raise ApsError(f"the weights need {self.channels} features a view, not {features.shape[1]}")
        if self.kind == "landmarks" and features is not None and not observation.words:
            raise ApsError(f"the weights need landmarks, but the source gives only features of {observation.backbone}")


class Sizes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Layer widths and dropout rates, shared by the models."""

    word: Positive = 128
    view: Positive = 96
    action: Positive | None = None  # an action's embedding; else as wide as a view's
    glance: Positive = 48  # what the speaker and the aligners make of one direction
    hidden: Positive = 192
    dropout: Share = 0.3
    view_dropout: Share = 0.2
    spoken: Positive = 400  # the speaker says this many of the commonest words, and the landmarks
    aligners: Count = 2  # with none, only the greedy planner works
    stride: Annotated[float, msgspec.Meta(ge=0, le=10)] = 2.5  # metres between a route's steps; 0 for its viewpoints

    @property
    def action_size(self) -> int:
        """The width of an action's embedding."""
        return self.action or self.view


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the planner weighs its models. Training fits this on the buildings that it sets aside, if there are any."""

    # The weights of the aligners', the speaker's and the follower's log-probabilities: for directions, and for a goal.
    directions: tuple[Finite, Finite, Finite] = (0.6, 0.3, 0.05)
    goals: tuple[Finite, Finite, Finite] = (0.7, 0.3, 0.0)
    # The log-odds of success: a constant, then the weights of the planner's own log-odds and of the speaker's fit.
    confidence: tuple[Finite, Finite, Finite] = (0.0, 1.0, 0.0)
    least_confidence: Share = 0.0
    least_fit: Finite = -1e9  # a lower speaker's fit forces the confidence below `least_confidence`
    ballot: dict[str, Finite] = {}  # for the choice among all proposers; "least" replaces `least_confidence`


class ModelConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All that is needed to build the models."""

    senses: ObservationSpec  # the name is a key in the config.json of saved weights
    sizes: Sizes
    vocabulary: tuple[str, ...]
    navigator: str = "follower"  # the kind of policy
    uses_map: bool = True  # it looks one viewpoint ahead on the robot's map, where there is one
