"""The parser's training, with a tiny encoder."""

import random
from itertools import islice
from pathlib import Path

import pytest

from aps_nav.errors import ApsError
from aps_nav.evaluation.orders import read_orders
from aps_nav.language.network import MODEL_FILE
from aps_nav.language.parser import load_parser
from aps_nav.training.parsing import fitting
from aps_nav.training.parsing.grammar import Grammar
from aps_nav.training.parsing.markup import SENTENCES, Chunk, read_lines, read_sentence
from support.commands import run_here
from support.encoders import tiny_encoder

ORDER_SETS = Path(__file__).parents[2] / "benchmarks" / "order_sets"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


def test_training_learns_and_a_run_that_was_cut_short_ends_the_same(encoder, tmp_path):
    run_here("train-parser", out=tmp_path / "whole", encoder=encoder, rounds=3)
    sources, resumed = fitting.sources_of(None), tmp_path / "resumed" / "parser"
    [(_, first)] = islice(run := fitting.train_parser(sources, resumed, encoder, 3, 0), 1)
    run.close()
    *_, (rounds, last) = fitting.train_parser(sources, resumed, encoder, 3, 0)
    assert rounds == 3 and last < 0.9 * first
    assert (resumed / MODEL_FILE).read_bytes() == (tmp_path / "whole" / "parser" / MODEL_FILE).read_bytes()
    assert load_parser(tmp_path / "whole") is not load_parser() and load_parser(tmp_path / "whole")("hello").act


def test_markup_gives_roles_and_phases():
    chunks = read_sentence("order | before the [go2 lab], the [go den]").chunks
    assert chunks == (Chunk("before the "), Chunk("lab", "go", 1), Chunk(", the "), Chunk("den", "go"))


@pytest.mark.parametrize("line", ["go to the [go lab]", "wish | hello", "order | [fly away]", "order | [go lab"])
def test_a_bad_line_is_quoted(line):
    with pytest.raises(ApsError, match="no labelled sentence"):
        read_sentence(line)


def test_the_grammar_leaves_no_symbol_unexpanded():
    grammar, chance = Grammar(), random.Random(0)
    assert not [text for _ in range(3000) if set(text := grammar.sentence(chance).text) & set("<>()|")]


def test_no_test_sentence_is_among_those_for_training():
    def words(text):
        return tuple(filter(str.isalnum, text.lower()))

    trained = {words(read_sentence(line).text) for path in SENTENCES.glob("labelled_*") for line in read_lines(path)}
    tests = [words(one.text) for path in (ORDER_SETS / "test").glob("*.jsonl") for one in read_orders(path)]
    assert len(tests) == 600 and trained.isdisjoint(tests)
