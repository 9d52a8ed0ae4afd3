"""Every task of a study, and the folder in which it is carried out."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import msgspec

from aps_nav.errors import ApsError
from aps_nav.files import read_json, write_json
from aps_nav.models.policies import policy_named
from aps_nav.research.study.laboratory import SPEAKER, Laboratory, arm_of, pretraining
from aps_nav.research.study.study import ARMS, Run, Study
from aps_nav.research.study.tasks import StudyJob
from aps_nav.training.resume import fingerprint
from aps_nav.training.settings import by_viewpoints

FORMAT_VERSION = 2

# The time of one step of each kind, and of a pass over the validation splits, in steps of a navigator's training.
_SPEAKING, _ROUND, _REINFORCING, _PRACTICE, _SCORING = 2.0, 4.0, 2.0, 1.5, 60.0


class _Record(msgspec.Struct):
    format_version: int
    data: str
    study: Study


def carry_out(lab: Laboratory, report: Callable[[str, float], None]) -> None:
    """Do what is left of the study, beside any other process that is at it."""
    _claim(lab)
    lab.shelf.work_through(list(_tasks(lab)), report)


def _claim(lab: Laboratory) -> None:
    """Record the study in its folder, or refuse a folder that holds something else."""
    vectors = [(word, vector.tobytes()) for word, vector in lab.vectors.items()]
    data = hashlib.sha256(msgspec.json.encode([fingerprint(lab.corpus), lab.episodes, vectors])).hexdigest()
    path, ours = lab.out / "study.json", _Record(FORMAT_VERSION, data, lab.study)
    if not path.exists():
        if any(lab.out.glob("[!.]*")) and not path.exists():  # another process may have just begun
            raise ApsError(f"{lab.out} holds other files; name a new or empty folder")
        write_json(path, ours, indent=1)
    theirs = read_json(path, _Record, "study record")
    if theirs.format_version == 1:
        study = msgspec.structs.replace(theirs.study, training=by_viewpoints(theirs.study.training))
        theirs = _Record(FORMAT_VERSION, theirs.data, study)
    changed = [name for name in ("format_version", "data") if getattr(theirs, name) != getattr(ours, name)]
    changed += [name for name in Study.__struct_fields__ if getattr(theirs.study, name) != getattr(ours.study, name)]
    if changed:
        raise ApsError(f"the study in {lab.out} had other {', '.join(changed)}; restore that, or use a new folder")


def _tasks(lab: Laboratory) -> Iterator[StudyJob]:
    """The table's come first, and then the figures'."""
    study, steps = lab.study, lab.study.training.steps
    yield StudyJob(SPEAKER, [], _SPEAKING * steps.speaker, lab.train_speaker)
    for run in study.runs:
        yield StudyJob(pretraining(run), [], steps.follower + steps.sampler, partial(lab.pretrain, run))
    for run in study.runs:
        yield from (_arm(lab, run, arm, 1.0) for arm in reversed(ARMS))
        yield StudyJob(f"{run}/probed", [arm_of(run, arm) for arm in ARMS], 3 * _SCORING, partial(lab.probe, run))
        for scan in lab.episodes["val_unseen"]:
            cost = _PRACTICE * study.snapshots(run)[-1]
            yield StudyJob(f"{run}/val_unseen/{scan}", [arm_of(run, "aps")], cost, partial(lab.pre_explore, run, scan))
    for run in study.first_runs:
        yield StudyJob(
            f"{run}/frozen", [SPEAKER, pretraining(run)], _ROUND * steps.adversarial, partial(lab.provoke, run)
        )
        for arm, ratio in product(ARMS[1:], sorted({*study.ratios} - {1}) if study.is_ablated(run) else ()):
            yield _arm(lab, run, arm, ratio)
        for scan in lab.episodes["test"] if run.navigator == study.submit else ():
            cost = _PRACTICE * study.table_steps(run)
            yield StudyJob(f"{run}/test/{scan}", [arm_of(run, "aps")], cost, partial(lab.answer, run, scan))


def _arm(lab: Laboratory, run: Run, arm: str, ratio: float) -> StudyJob:
    steps = lab.study.settings(run, arm, ratio).steps
    cost = _ROUND * steps.adversarial + steps.augmented + steps.fine_tune + _SCORING
    cost += _REINFORCING * steps.reinforce * policy_named(run.navigator).IS_REINFORCED
    return StudyJob(arm_of(run, arm, ratio), [SPEAKER, pretraining(run)], cost, partial(lab.train_arm, run, arm, ratio))
