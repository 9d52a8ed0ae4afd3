import json
import math
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aps_nav.datasets.captions import Captions
from aps_nav.datasets.connectivity import read_graph
from aps_nav.datasets.episodes import read_episodes
from aps_nav.datasets.features import open_features
from aps_nav.errors import ApsError
from support.buildings import grid, read, write, write_connectivity, write_tsv

RECORD = {"scan": "flat", "path_id": 7, "path": ["0_0"], "heading": 0, "instructions": ["a", "b", "c", "d"]}

json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
)


def test_three_instructions_count_and_an_id_names_them(tmp_path):
    episodes = read_episodes(write(tmp_path / "e.json", [RECORD, RECORD | {"id": "7_12", "instructions": ["e"]}]))
    assert [episode.name for episode in episodes] == ["7_0", "7_1", "7_2", "7_12_0"]
    assert episodes[0].yaw == pytest.approx(math.pi / 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_episodes_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "saved.json").write_text(json.dumps([RECORD], indent=2), encoding, newline="\r\n")
    assert read_episodes(tmp_path / "saved.json") == read_episodes(write(tmp_path / "clean.json", [RECORD]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([RECORD])[:-9], "cut short"),
        (json.dumps([RECORD, RECORD]), "2 episodes are named 7_0"),
        (json.dumps([RECORD | {"instructions": [" "]}]), "7_0: the instruction is empty"),
        (json.dumps([RECORD | {"heading": math.nan}]), "heading"),
        (json.dumps([RECORD | {"path": []}]), "path"),
        ("[]", "no instructions"),
        ("[" * 100_000, "malformed"),
    ],
    ids=range(7),
)
def test_a_bad_episode_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "e.json").write_text(content)
    with pytest.raises(ApsError, match=cause):
        read_episodes(tmp_path / "e.json")


@given(st.sampled_from(sorted(RECORD)), json_values)
def test_any_field_gives_episodes_or_a_message(tmp_path_factory, field, value):
    path = write(tmp_path_factory.getbasetemp() / "any.json", [RECORD | {field: value}])
    try:
        assert all(episode.path and math.isfinite(episode.yaw) for episode in read_episodes(path))
    except ApsError as error:
        assert "any.json" in str(error)


def test_excluded_viewpoints_are_left_out_and_edges_weigh_their_length(tmp_path):
    graph = grid(3, 1)
    graph.nodes["1_0"]["position"] = (3.0, 0.0, 5.5)
    write_connectivity(tmp_path, "s", graph, excluded=["2_0"])
    assert list(read_graph(tmp_path, "s").graph.edges(data="weight")) == [("0_0", "1_0", 5.0)]


def test_bad_connectivity_names_the_cause(own_data, tmp_path):
    with pytest.raises(ApsError, match="no connectivity/ folder"):
        read_graph(tmp_path, "flat")
    with pytest.raises(ApsError, match="unknown scan 'attic'"):
        read_graph(own_data, "attic")
    path = own_data / "connectivity" / "flat_connectivity.json"
    write(path, read(path)[:-1])
    with pytest.raises(ApsError, match="12 unobstructed flags for 11 viewpoints"):
        read_graph(own_data, "flat")


def test_a_caption_is_evidence_in_its_own_direction_and_row(tmp_path):
    sectors = ["down: floor"] * 8
    sectors[2] = "down: floor\nmiddle: a Sofa."  # heading 90°
    write(tmp_path / "observations_list" / "s.json", {"here": sectors})
    seen = Captions(tmp_path, "s").observe("here")
    sofa = seen.evidence[:, seen.words.index("sofa")]
    assert seen.open_vocabulary and sofa[12 + 3] == 1 and np.flatnonzero(sofa).tolist() == [14, 15, 16]

    (tmp_path / "observations_list" / "vocabulary.txt").write_text("Sofa\r\nbed\r\n")
    limited = Captions(tmp_path, "s").observe("here")
    assert (limited.words, limited.open_vocabulary) == (("bed", "sofa"), False)
    assert Captions(tmp_path, "s").observe("elsewhere").words == ()


def test_a_tsv_is_converted_once_and_mapped(data, tmp_path):
    tsv = tmp_path / "features.tsv"
    features = write_tsv(tsv, data, ["flat"], channels=8)
    tsv.write_bytes(tsv.read_bytes().replace(b"\n", b"\r\n"))
    seen = open_features(tsv).observe("flat", "2_1")
    assert isinstance(seen.features, np.memmap) and np.array_equal(seen.features, features["flat", "2_1"])
    [store] = (tmp_path / "cache").rglob("features.bin")
    inode = store.stat().st_ino
    with pytest.raises(ApsError, match="lack viewpoint 0_0 of scan loft"):
        open_features(tsv).observe("loft", "0_0")
    assert store.stat().st_ino == inode


@pytest.mark.parametrize("cut", [2, 5, 193, 1000])
def test_a_truncated_tsv_names_its_line_and_leaves_no_store(data, tmp_path, cut):
    tsv = tmp_path / "features.tsv"
    write_tsv(tsv, data, ["flat"], channels=8)
    os.truncate(tsv, tsv.stat().st_size - cut)
    with pytest.raises(ApsError, match="line 12"):
        open_features(tsv)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
