"""When a stored panorama is read, with a stand-in for the node."""

from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest

from aps_msgs.srv import Extract
from aps_nav.errors import ApsError
from aps_nav.mapping.observation import Observation
from aps_nav.mapping.storage import SiteStore
from aps_nav.perception.cameras import pack
from aps_nav.ros.graph_builder.extraction_queue import ExtractionQueue
from aps_nav.ros.messages import observation_message
from support.pictures import compass


def done(result):
    future = Future()
    future.set_result(result)
    return future


def made_by(name, word):
    return Observation((word,), np.ones((36, 1), np.float32), backbone=name)


@pytest.mark.parametrize(
    ("name", "word", "reads"),
    [("net+siglip-1", "couch", 0), ("net+siglip-2", "couch", 1), ("net", "couch", 1), ("net+siglip-1", "door", 1)],
)
def test_a_panorama_is_read_only_if_other_models_or_words_made_its_observation(name, word, reads):
    node = Mock()
    node.worker.submit = lambda job, *arguments: done(job(*arguments))
    node.call.return_value = Extract.Response(observation=observation_message("", made_by(name, word)))
    with closing(SiteStore(None)) as store:
        store.site.add_viewpoint("here", (0.0, 0.0, 0.0))
        store.site.add_observation("here", made_by("net+siglip-1", "couch"))
        store.write_panorama("here", pack(compass(), 0.0))
        store.read_panorama = Mock(wraps=store.read_panorama)
        ExtractionQueue(node, done(store)).run("here")
        seen = store.site.observations["here"]
        assert (store.read_panorama.call_count, seen.backbone, seen.words) == (reads, name, (word,))


def test_a_recall_overtakes_the_backlog_and_a_failure_does_not_end_it():
    node, jobs, order = Mock(), [], []
    node.new_worker().submit = lambda *job: jobs.append(partial(*job))
    extraction_queue = ExtractionQueue(node, done(Mock()))

    def run(viewpoint):
        order.append(viewpoint)
        if viewpoint == "a":
            extraction_queue.worker.submit(order.append, "recall")
            raise ApsError("no extractor")

    extraction_queue.run = run
    for viewpoint in "abc":
        extraction_queue.keep(viewpoint, None)
    while jobs:
        with suppress(ApsError):
            jobs.pop(0)()
    assert order == ["a", "recall", "b", "c"]
