import pytest

from support.buildings import read, write
from support.commands import refusal, succeeds


def follow(data, episodes, out, *flags):
    succeeds("follow", *flags, data=data, episodes=episodes, out=out, adapt_steps=2)
    return read(out)


def test_the_goals_play_no_part_and_captions_are_optional(own_data, tmp_path):
    (own_data / "observations_list" / "flat.json").unlink()
    episodes = own_data / "R2R_val_unseen.json"
    starts = write(tmp_path / "test.json", [record | {"path": record["path"][:1]} for record in read(episodes)])
    results = follow(own_data, episodes, tmp_path / "a.json")
    assert results == follow(own_data, starts, tmp_path / "b.json")
    succeeds("score", tmp_path / "a.json", data=own_data, episodes=episodes)


def test_without_exploring_no_episode_helps_another(data, tmp_path):
    episodes = data / "R2R_val_unseen.json"
    last = write(tmp_path / "last.json", read(episodes)[-1:])
    together = follow(data, episodes, tmp_path / "a.json", "--no-explore")
    assert together[-3:] == follow(data, last, tmp_path / "b.json", "--no-explore")


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("weights", "nowhere", "holds no trained weights"),
        ("episodes", "nowhere.json", "cannot read episode file nowhere.json"),
        ("data", "nowhere", "not an R2R data folder"),
        ("scan", "attic", "no episode is in scan 'attic'"),
        ("source", "skybox", "needs `images`"),
        ("features", "nowhere.tsv", "cannot read feature file"),
        ("out", ".", "is a folder"),
    ],
)
def test_bad_input_is_one_line(data, tmp_path, option, value, cause):
    options = {"data": data, "episodes": data / "R2R_val_unseen.json", "out": tmp_path / "out.json"}
    assert cause in refusal("follow", **options | {option: value})


def test_buildings_side_by_side_give_the_same_results(data, tmp_path):
    episodes = write(tmp_path / "both.json", read(data / "R2R_val_unseen.json")[:2] + read(data / "R2R_train.json")[:2])
    assert len({record["scan"] for record in read(episodes)}) == 2
    alone, together = (follow(data, episodes, tmp_path / f"{jobs}.json", "--jobs", jobs) for jobs in (1, 2))
    assert alone == together
