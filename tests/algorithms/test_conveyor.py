"""Finding, tracking and classifying items."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from algorithms.conveyor import head
from algorithms.conveyor.classifier import View
from algorithms.conveyor.health import frame_fault, has_dropped
from algorithms.conveyor.paper import WhiteStrips
from algorithms.conveyor.resnet import ResNet18
from algorithms.conveyor.tracker import Tracker
from algorithms.conveyor.twin_trained import WEIGHTS, TwinTrained
from hil.training.conveyor import rebuild
from hil.training.conveyor_pictures import rig_views
from instruments.files.pictures import read_picture
from instruments.readings import Frame

BELT = np.full((240, 320, 3), 80, np.uint8)


def tracked(blocks, step_mm, light=lambda travel_mm: 1):
    """Each block is its front, length and width in mm."""
    tracker, sightings = Tracker(BELT, 1.6, 280, 340), []
    for travel_mm in np.arange(-400, 2000, step_mm):
        picture = BELT.copy()
        for front_mm, length_mm, width_mm in blocks:
            left, right = (max(0, round((travel_mm - at_mm) / 1.6 + 160)) for at_mm in (front_mm + length_mm, front_mm))
            picture[120 - round(width_mm / 3.2) : 120 + round(width_mm / 3.2), left:right] = 160
        picture = (picture * light(travel_mm)).astype(np.uint8)
        sightings += tracker.update(Frame(b"", 0, 0), picture, travel_mm, step_mm)
    return sightings


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(40, 150), st.integers(90, 310)), min_size=1, max_size=3), st.integers(15, 140))
def test_each_item_is_handed_over_once_and_whole(gaps_and_lengths, step_mm):
    edges_mm = np.cumsum(gaps_and_lengths).reshape(-1, 2)
    sightings = tracked([(front, rear - front, 70) for front, rear in edges_mm], step_mm)
    assert np.array([(each.front_mm, each.rear_mm) for each in sightings]) == pytest.approx(edges_mm, abs=6)
    for sighting, (_, length_mm) in zip(sightings, gaps_and_lengths, strict=True):
        assert 1 <= len(sighting.views) <= 3
        for view in sighting.views:
            assert (view.picture[..., 0] == 160).sum() * 1.6**2 == pytest.approx(70 * length_mm, rel=0.05)


def test_items_that_touch_are_parted_at_the_neck():
    first, second = tracked([(0, 130, 70), (130, 25, 28), (155, 150, 80)], 33)
    assert 125 <= first.rear_mm <= 160
    assert (second.front_mm, second.rear_mm) == pytest.approx((first.rear_mm, 305), abs=6)


def test_a_deep_shadow_is_no_item_and_hides_none():
    rows, columns = np.mgrid[:240, :320]

    def light(travel_mm):
        return (0.8 + 0.2 * np.tanh((np.hypot(rows + 30, columns - travel_mm / 3) - 180) / 50))[..., None]

    (sighting,) = tracked([(300, 200, 70)], 33, light)
    assert (sighting.front_mm, sighting.rear_mm) == pytest.approx((300, 500), abs=6)


def test_each_fault_of_a_frame_is_named():
    before, frame = Frame(b"a\xff\xd9", 1, 0), Frame(b"b\xff\xd9", 2, 1 / 30)
    pictures = {"": BELT, "dropped": None, "resized": BELT[::2, ::2], "black": BELT // 20}
    assert [frame_fault(frame, picture, before, (240, 320)) for picture in pictures.values()] == list(pictures)
    assert frame_fault(Frame(before.jpeg, 2, 1), BELT, before, (240, 320)) == "frozen"
    assert frame_fault(Frame(b"cut short", 2, 1), BELT, before, (240, 320)) == "dropped"
    assert has_dropped(Frame(b"b", 2, 2 / 30), before, 30)
    assert not has_dropped(Frame(b"b", 6, 5 / 30), before, 30)


def with_highlight(colour, highlight=255):
    picture = BELT[:80, :160].copy()
    picture[10:70, 10:150] = colour
    picture[38:41, 40:100] = highlight
    return [View(picture, BELT[:80, :160])]


def test_a_highlight_counts_for_pet_only_with_grey_around_it():
    items = [with_highlight(colour) for colour in (110, 120, (220, 30, 30), 215)]
    method = clone(WhiteStrips()).fit(items, np.array([True, True, False, False]))
    asked = [with_highlight(105), with_highlight((20, 40, 230)), with_highlight(105, highlight=105)]
    assert method.predict(asked).tolist() == [True, False, False]


def test_the_head_is_scikit_learns_balanced_logistic_regression():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat([0, 1, 2], [40, 15, 25]))
    features = rng.normal(size=(80, 30)) + np.eye(30)[labels] + 3
    scaled = StandardScaler().fit_transform(features)
    theirs = LogisticRegression(alpha=head.PENALTY, class_weight="balanced", tol=1e-8).fit(scaled, labels)
    ours = head.LinearHead().fit(features, labels)
    scores, reference = (features @ ours.weights_ + ours.intercept_).ravel(), theirs.decision_function(scaled).ravel()
    assert scores / scores.std() == pytest.approx(reference / reference.std(), abs=0.01)


def test_the_heads_cross_validation_is_not_fooled_by_groups():
    rng, groups = np.random.default_rng(0), np.repeat(range(40), 5)
    features, labels = rng.normal(size=(40, 100))[groups] + 0.1 * rng.normal(size=(200, 100)), groups % 2
    leaky, honest = (head.LinearHead().fit(features, labels, each).held_out_ for each in (None, groups))
    assert (leaky.argmax(axis=1) == labels).mean() > 0.95
    assert (honest.argmax(axis=1) == labels).mean() < 0.7
    assert honest.max(axis=1).mean() < 0.7


def test_the_backbone_with_timms_own_last_layer_names_a_water_bottle(measured):
    hub = pytest.importorskip("huggingface_hub")
    if not isinstance(path := hub.try_to_load_from_cache("timm/resnet18.a1_in1k", "model.safetensors"), str):
        pytest.skip("the backbone has not been downloaded")
    weights, picture = load_file(path), read_picture(measured / "trashnet-bottles/images/plastic14.jpg")
    scores = ResNet18(weights)(picture[None])[-1] @ weights["fc.weight"].T + weights["fc.bias"]
    assert scores.argmax() == 898  # ImageNet's "water bottle"


@pytest.fixture(scope="module")
def unseen():
    pictures, shares = rig_views("test")
    return [[View.of_photograph(picture) for picture in views] for views in pictures], shares > 0.5


def test_teaching_keeps_the_shipped_network_unless_the_items_contradict_it(unseen):
    items, looks_like_pet = unseen
    agreed, opposed = (TwinTrained().fit(items, labels) for labels in (looks_like_pet, ~looks_like_pet))
    assert (agreed.is_refitted_, opposed.is_refitted_) == (False, True)
    assert (agreed.predict(items) == looks_like_pet).mean() > 0.9
    restored = TwinTrained().restore(items, ~looks_like_pet, opposed.to_arrays())
    assert (restored.predict(items) != looks_like_pet).mean() > 0.9


def test_the_weights_are_small_and_their_command_builds_a_network_that_learns(tmp_path, unseen):
    assert WEIGHTS.stat().st_size < 5e6
    rebuild(path := tmp_path / "weights", 2, 1, 60)
    items, looks_like_pet = unseen
    probabilities = TwinTrained().restore(items, looks_like_pet, load_file(path)).pet_probability(items)
    assert probabilities[looks_like_pet].mean() > probabilities[~looks_like_pet].mean() + 0.1
