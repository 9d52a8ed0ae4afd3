"""The data of a study, and the jobs that train and test on it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import torch
from msgspec.structs import replace

from aps_nav.datasets.episodes import by_scan, read_episodes
from aps_nav.datasets.features import FeatureStore
from aps_nav.evaluation.metrics import Scores
from aps_nav.evaluation.results import Result
from aps_nav.language.glove import read_glove
from aps_nav.models.checkpoint import Models, save_models
from aps_nav.research.study.caption_features import caption_features
from aps_nav.research.study.difficulty import Probe, probe_all
from aps_nav.research.study.study import ARMS, Run, Study
from aps_nav.research.study.tasks import Progress, Shelf
from aps_nav.research.study.venues import Venue
from aps_nav.training.adaptation import practise
from aps_nav.training.corpus import load_corpus, read_building
from aps_nav.training.learner import seed_step
from aps_nav.training.resume import inherit
from aps_nav.training.run import STATE_NAME, run_resumably
from aps_nav.training.settings import Settings
from aps_nav.training.trainer import Trainer, config_of

SPLITS = ("val_seen", "val_unseen")
SPEAKER = "speaker"  # the task that trains it, once for all the runs


class Adapting(msgspec.Struct):
    """One building's pre-exploration."""

    scores: dict[int, list[Scores]]  # of its episodes, after so many steps
    before: list[list[str]]  # their routes,
    after: list[list[str]]  # and those after the table's steps
    difference: float  # the mean distance between its viewpoints' features and those in training


def pretraining(run: Run) -> str:
    """The name of the task that does lines 6 and 8 of Algorithm 1."""
    return f"{run}/pretrained"


def arm_of(run: Run, arm: str, ratio: float = 1.0) -> str:
    """The name of the task that does the rest, with one kind of augmented data."""
    return f"{run}/{arm}" if ratio == 1 else f"{run}/{arm}-{ratio}"


class Laboratory:
    """Each job seeds itself, so its result does not depend on which process does it, or when."""

    def __init__(
        self,
        study: Study,
        data: Path,
        features: FeatureStore | None,
        glove: Path | None,
        device: torch.device,
        out: Path,
    ) -> None:
        self.study, self.out, self.shelf = study, out, Shelf(out / "tasks")
        self.episodes = {split: by_scan(read_episodes(data / f"R2R_{split}.json")) for split in (*SPLITS, "test")}
        training = read_episodes(data / "R2R_train.json")
        if study.observations == "captions":
            scans = by_scan(training).keys()
            features = caption_features(data, sorted(set(scans).union(*self.episodes.values())), scans, study.encoder)
        self._data, self._features, self._device = data, features, device
        self.corpus = load_corpus(data, training, [], features, study.training, device)
        self.vectors = read_glove(glove, set(self.corpus.config.vocabulary)) if glove else {}
        self._venues: dict[tuple[str, str], Venue] = {}

    def venue(self, split: str, scan: str) -> Venue:
        """A building with a split's episodes in it."""
        if (split, scan) not in self._venues:
            building, episodes = read_building(self._data, scan, self._features), self.episodes[split][scan]
            for episode in episodes:
                episode.check(building)
            self._venues[split, scan] = Venue(building, episodes, self.corpus.config, self._device)
        return self._venues[split, scan]

    def train_speaker(self, progress: Progress) -> None:
        """Train the speaker: line 7 of Algorithm 1."""
        self._train(SPEAKER, self.study.training, ["speaker"], None, progress)

    def pretrain(self, run: Run, progress: Progress) -> None:
        """Pretrain the navigator and the sampler: lines 6 and 8 of Algorithm 1."""
        self._train(pretraining(run), self.study.settings(run), ["follower", "sampler"], None, progress)

    def train_arm(self, run: Run, arm: str, ratio: float, progress: Progress) -> dict[str, list[Scores]]:
        """Lines 11 to 22, and then the scores on each split. The weights that the APS made are kept for use."""
        settings = self.study.settings(run, arm, ratio)
        stages = ["adversarial", "augmented", "fine_tune", "reinforce"]
        models = self._train(arm_of(run, arm, ratio), settings, stages, run, progress).models
        if (arm, ratio) == ("aps", 1):
            save_models(models, self.out / "weights" / str(run), {"settings": msgspec.to_builtins(settings)})
        venues = {split: [self.venue(split, scan) for scan in self.episodes[split]] for split in SPLITS}
        return {
            split: [scores for venue in each for scores in venue.scores(venue.routes(models.follower))]
            for split, each in venues.items()
        }

    def provoke(self, run: Run, progress: Progress) -> list[float]:
        """The sampler's mean reward in each round against the pretrained navigator, which is frozen."""
        return self._train(f"{run}/frozen", self.study.settings(run), ["frozen"], run, progress).contest.past_losses

    def probe(self, run: Run, progress: Progress) -> dict[str, Probe]:
        """Figure 6."""
        arms = {arm: self._trained(run, arm) for arm in ARMS}
        seed_step(run.seed, "probe", 0)
        return probe_all(self.corpus, arms, self.study.probes, self.study.training.speaker_temperature)

    def pre_explore(self, run: Run, scan: str, progress: Progress) -> Adapting:
        """Section 3.5 in one unseen building."""
        venue, snapshots = self.venue("val_unseen", scan), self.study.snapshots(run)
        routes = self._routes_while_adapting(run, venue, [0, *snapshots], progress)
        difference = torch.cdist(venue.explored.summaries.float(), self._summaries).mean().item()
        scores = {steps: venue.scores(each) for steps, each in routes.items()}
        return Adapting(scores, routes[0], routes[self.study.table_steps(run)], difference)

    def answer(self, run: Run, scan: str, progress: Progress) -> list[Result]:
        """The test split's results in one building, after pre-exploration."""
        venue = self.venue("test", scan)
        [routes] = self._routes_while_adapting(run, venue, [self.study.table_steps(run)], progress).values()
        pairs = zip(venue.episodes, routes, strict=True)
        return [Result.of_route(episode, route, venue.building.positions) for episode, route in pairs]

    def _train(self, name: str, settings: Settings, stages: list[str], run: Run | None, progress: Progress) -> Trainer:
        """Run some stages, beginning with the speaker and the pretrained models of `run`, if it is given."""
        trainer = Trainer(self.corpus, settings, self.vectors, stages)
        if run:
            inherit(trainer.models, self._state(SPEAKER), ["speaker"])
            inherit(trainer.models, self._state(pretraining(run)), ["follower", "sampler"])
        total = sum(stage.steps for stage in trainer.stages)
        for _ in run_resumably(trainer, self._state(name)):
            progress(trainer.done / total)
        return trainer

    def _trained(self, run: Run, arm: str) -> Models:
        models = Models(config_of(self.corpus, self.study.settings(run)))
        inherit(models, self._state(arm_of(run, arm)), list(models.updates))
        return models.to(self._device).eval()

    def _routes_while_adapting(
        self, run: Run, venue: Venue, snapshots: Sequence[int], progress: Progress
    ) -> dict[int, list[list[str]]]:
        models, routes = self._trained(run, "aps"), {}
        settings = replace(self.study.pre_exploration, seed=run.seed, steps=snapshots[-1])
        for steps in practise(models, venue.explored, settings):
            progress(steps / settings.steps)
            if steps in snapshots:
                routes[steps] = venue.routes(models.follower)
        return routes

    def _state(self, name: str) -> Path:
        return self.shelf.root / name / STATE_NAME

    @cached_property
    def _summaries(self) -> torch.Tensor:
        return self.corpus.world.summaries.float()
