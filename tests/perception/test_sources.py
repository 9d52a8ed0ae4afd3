"""What every source promises, on tiny untrained models; and how they are named and loaded."""

import shutil
from functools import partial

import huggingface_hub
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from aps_nav.errors import ApsError
from aps_nav.perception import text_tower
from aps_nav.perception.cameras import pack
from aps_nav.perception.cutting import cut_for
from aps_nav.perception.defaults import AUTO, build_extractor, load_source, parse_sources
from aps_nav.perception.phrases import SIGLIP, TextEncoder
from aps_nav.perception.source import VIEW_SIZE, Views
from aps_nav.perception.words import THINGS, words_of
from aps_sim.house.camera import Camera
from aps_sim.house.plan import build_house
from support.pictures import compass

CPU = torch.device("cpu")

pytestmark = pytest.mark.usefixtures("own_cache")


def views_of(backbone, chosen):
    cut = partial(cut_for, CPU, compass(), 0.0, chosen=chosen)
    return Views(cut, backbone.feature_maps(cut(VIEW_SIZE)))


@pytest.mark.parametrize("kind", ["resnet", "siglip", "detr"])
def test_a_source_scores_each_view_on_its_own_for_the_things_that_it_declares(kind, tiny_models, seeded_backbone):
    source = load_source(kind, str(tiny_models.get(kind)), seeded_backbone)
    assert source.kind == kind and set(source.things) <= set(THINGS)
    both, second = (source.scores(views_of(seeded_backbone, chosen)) for chosen in ([12, 18], [18]))
    assert both.shape == (2, len(source.things)) and np.isfinite(both).all()
    np.testing.assert_allclose(both[1:], second, atol=1e-3)


def test_a_detector_does_not_claim_labels_that_it_was_never_taught(tiny_models, seeded_file):
    extractor = build_extractor("real", str(seeded_file), f"detr={tiny_models['detr']}", CPU)
    assert extractor.words == ("couch", "sofa", "couches", "plant", "plants", "potted")


def test_the_text_tower_runs_once_for_a_model(tiny_models, seeded_backbone, monkeypatch):
    first = load_source("siglip", str(tiny_models["siglip"]), seeded_backbone)
    monkeypatch.setattr(text_tower, "load_network", None)
    second = load_source("siglip", str(tiny_models["siglip"]), seeded_backbone)
    views = views_of(seeded_backbone, [12])
    np.testing.assert_array_equal(first.scores(views), second.scores(views))


def test_an_extractor_is_named_by_its_models_wherever_they_lie(tiny_models, seeded_file, seeded_backbone, tmp_path):
    def name(sources):
        return build_extractor("real", str(seeded_file), sources, CPU).name

    copy = shutil.copytree(tiny_models["siglip"], tmp_path / "copy")
    original = name(f"resnet,siglip={tiny_models['siglip']}")
    assert name(f"siglip={copy}, resnet") == original
    assert original.partition("+")[0] == name("resnet").partition("+")[0] == seeded_backbone.name
    weights = load_file(copy / "model.safetensors")
    save_file(weights | {"logit_scale": weights["logit_scale"] + 1}, copy / "model.safetensors")
    assert len({original, name(f"resnet,siglip={copy}"), name(f"siglip={copy}")}) == 3


def test_all_sources_together_observe_a_panorama(tiny_models, seeded_file):
    sources = ",".join(["resnet", *(f"{kind}={folder}" for kind, folder in tiny_models.items())])
    observation = build_extractor("house", str(seeded_file), sources, CPU).observe(compass(), 0.0)
    assert (observation.words, observation.open_vocabulary) == (words_of(THINGS), False)
    assert observation.features.any(axis=1).all()


def test_a_panorama_s_embeddings_are_kept_and_a_blank_view_has_none(tiny_models, seeded_file):
    extractor = build_extractor("real", str(seeded_file), f"siglip={tiny_models['siglip']}", CPU, "exact")
    picture = Camera(house := build_house(1)).render(house.start)
    picture[:, 384:640] = 90  # straight ahead
    panorama = pack(picture, 0.0)
    kept, again = extractor.observe_packed(panorama).embeddings, extractor.sources[0].embed_panorama(panorama)
    assert kept.codes.shape == (18, 10, 16) and kept.to_bytes() == again.to_bytes()
    assert not kept.codes[abs(kept.yaws[:, 0]) + abs(kept.elevations[:, 0]) < 0.1].any() and kept.codes.any()


def test_the_quantised_text_tower_agrees_with_the_exact_one():
    try:
        encoder = TextEncoder(SIGLIP)
    except ApsError as error:
        pytest.skip(str(error))
    quick, exact = encoder.embed("a  couch"), encoder.embed("a couch")
    assert 0.95 < quick @ exact / np.linalg.norm(quick) / np.linalg.norm(exact) < 1


def test_only_cuda_gets_the_detector_by_default():
    assert set(parse_sources(AUTO, CPU)) == {"resnet", "siglip"}
    assert set(parse_sources(AUTO, torch.device("cuda"))) == {"resnet", "siglip", "detr"}


@pytest.mark.parametrize("text", ["", "yolo", "resnet,", "resnet=x", "siglip=", "auto,detr", "detr,detr"])
def test_a_bad_list_of_sources_is_refused(text):
    with pytest.raises(ApsError, match="landmark source"):
        parse_sources(text, CPU)


@pytest.mark.parametrize("kind", ["siglip", "detr"])
def test_a_bad_model_folder_is_refused(kind, tiny_models, seeded_backbone, tmp_path):
    folder = shutil.copytree(tiny_models["siglip"], tmp_path / "model")
    weights = folder / "model.safetensors"

    def refused(message):
        with pytest.raises(ApsError, match=message):
            load_source(kind, str(folder), seeded_backbone)

    shutil.copy(tiny_models["detr" if kind == "siglip" else "siglip"] / "config.json", folder)
    refused(f"where a {kind} model is needed")
    shutil.copy(tiny_models[kind] / "config.json", folder)
    save_file({"other": torch.zeros(1)}, weights)
    refused("lacks tensors")
    weights.write_bytes(b"junk")
    refused("malformed")
    weights.rename(folder / "pytorch_model.bin")
    refused(r"lacks model\.safetensors")


def test_a_failed_download_says_what_else_to_do(seeded_backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ApsError, match=r"^cannot download some/model.*local folder.*such as resnet$"):
        load_source("siglip", "some/model", seeded_backbone)
