"""A text file that is not in UTF-8 is refused, with the encoding as the cause."""

import pytest

from aps_nav.bags.recording import open_recording
from aps_nav.datasets.episodes import read_episodes
from aps_nav.datasets.features import convert_tsv
from aps_nav.datasets.nav2_map import read_map
from aps_nav.datasets.paths import read_path
from aps_nav.errors import ApsError
from aps_nav.language.glove import read_glove
from aps_nav.mapping.geojson import read_shapes
from aps_nav.research.study.study import read_study

TAG = '{"type": "Feature", "properties": {"name": "Café 2"}, "geometry": {"type": "Point", "coordinates": [1, 2]}}'


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_shapes, TAG),
        (read_map, "image: Café 2.pgm\n"),
        (read_episodes, '[{"instructions": ["Go to Café 2"]}]'),
        (lambda path: read_path(str(path)), '{"wording": "Café 2", "path": []}'),
        (lambda path: read_study("small", path), "# Café 2\nprobes: 4\n"),
        (lambda path: read_glove(path, {"left"}), "left 1\nCafé 2\n"),
        (lambda path: convert_tsv(path, path.parent / "store"), "Café 2\t"),
    ],
)
def test_windows_1252_is_named_with_the_words_at_fault(tmp_path, read, text):
    (path := tmp_path / "saved").write_text(text, encoding="cp1252")
    with pytest.raises(ApsError, match=r"saved.* is not in the encoding UTF-8 \(the byte 0xE9 in .*Caf� 2.*1252"):
        read(path)


def test_a_bags_metadata_is_no_exception(tmp_path):
    (tmp_path / "metadata.yaml").write_text("# Café 2\n", encoding="cp1252")
    with pytest.raises(ApsError, match="not in the encoding UTF-8"), open_recording(tmp_path):
        pass


def test_utf_8_that_ends_within_a_letter_is_cut_short(tmp_path):
    (path := tmp_path / "saved").write_bytes(TAG.encode()[: TAG.index("é") + 1])
    with pytest.raises(ApsError, match="cut short"):
        read_shapes(path)
