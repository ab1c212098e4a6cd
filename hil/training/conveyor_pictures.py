"""Views of the twin's items on many different rigs."""

import math

import numpy as np

from algorithms.conveyor.network import network_input
from algorithms.conveyor.tracker import VIEWS, Box
from instruments.camera.jpeg import decode, encode
from instruments.conveyor.layout import LONGEST_ITEM_MM, Layout
from instruments.readings import Floats, Picture
from instruments.streams import Streams
from twin.conveyor.imager import Imager
from twin.conveyor.items import draw_item, draw_kinds
from twin.conveyor.lighting import Shadow
from twin.conveyor.scene import Scene
from twin.conveyor.sprite import Sprite
from twin.conveyor.world import BeltWorld, CameraWorld, Difficulty, Mix

ITEMS_A_RIG = 60
STREAMS = Streams(0, "weights.conveyor.")
"""No scenario draws from these, so none shows the network a design that it has seen."""
SLEEVE_WEIGHT = 4
"""Sleeves are rare and hard. Both kinds are repeated alike, so the odds between them stay."""
USUAL_RIG_SHARE, TOUCHING_SHARE = 0.35, 0.15


def pet_share(kind: str) -> float:
    """Of the items in the default mix that have this kind's finish. Under a sleeve the walls differ."""
    finish, parts = kind.partition("_")[0], dict(Mix())
    if finish == "sleeved":
        return float(kind == "sleeved_pet")
    return parts.get(f"{finish}_pet", 0) / sum(part for name, part in parts.items() if name.startswith(finish))


def rig_views(name: str) -> tuple[Picture, Floats]:
    """The network's inputs for one rig, by item and view, and each item's chance of being PET."""
    rng, layout, mix = STREAMS.generator(name), Layout(), Mix()
    difficulty, reflectance, camera = _draw_rig(rng)
    scene, imager = Scene(layout, reflectance, difficulty, rng), Imager(layout, camera, 1, rng)
    background = imager.picture(scene.radiance(0, []), 1.0, 1000)
    sleeves = {kind: SLEEVE_WEIGHT * parts for kind, parts in mix if kind.startswith("sleeved")}

    inputs, shares, ahead = [], [], None
    for kind in draw_kinds(rng, mix.model_copy(update=sleeves), ITEMS_A_RIG):
        look, share, neighbours = draw_item(rng, kind, difficulty).look, pet_share(kind), list[tuple[Sprite, float]]()
        front_mm = look.extent_mm / 2
        if ahead and rng.random() < TOUCHING_SHARE:
            look = look.behind(ahead[0])
            neighbours = [(ahead[1], (look.extent_mm + ahead[0].extent_mm) / 2)]
        shown = [(sprite := scene.sprite(look), 0.0)]
        if neighbours and ahead and look.extent_mm + ahead[0].extent_mm < LONGEST_ITEM_MM and rng.random() < 0.5:
            # Two short items can pass for one, which is PET only if both are.
            front_mm, share, shown = front_mm + ahead[0].extent_mm, share * ahead[2], shown + neighbours
        light = rng.uniform(0.25, 1.15) if rng.random() < 0.3 else 1.0
        speed_mm_s, dirt = rng.uniform(200, 4000), rng.uniform(0, 0.5) * (rng.random() < 0.2)
        shadow = Shadow.draw(rng, 0.8 * (rng.random() < 0.2))
        ends_mm = np.array([-look.extent_mm / 2, front_mm]) + rng.standard_t(3, 2).clip(-5, 5) * 5
        views = []
        for _ in range(VIEWS):
            along_mm = rng.uniform(*(np.array([-1, 1]) * layout.field_mm / 2 - ends_mm))
            placed = [(each, along_mm + at_mm) for each, at_mm in [(sprite, 0), *neighbours]]
            lit = light * shadow.light(layout, rng.uniform(-0.6, 0.6))
            picture = imager.picture(scene.radiance(rng.uniform(0, 3000), placed), lit, speed_mm_s, dirt)
            received = decode(encode(picture, camera.jpeg_quality))
            assert received is not None
            box = _box(layout, [each for each, _ in shown], along_mm + ends_mm + rng.normal(0, 3), rng)
            views.append(network_input(box.view(received, background)))
        inputs.append(views)
        shares.append(share)
        ahead = look, sprite, pet_share(kind)
    return np.array(inputs), np.array(shares, np.float32)


def _draw_rig(rng: np.random.Generator) -> tuple[Difficulty, tuple[float, ...], CameraWorld]:
    if rng.random() < USUAL_RIG_SHARE:
        return Difficulty(), BeltWorld().reflectance, CameraWorld()
    difficulty = Difficulty(
        lamp_width_mm=math.exp(rng.uniform(math.log(25), math.log(300))),
        hood_pct=rng.uniform(15, 80),
        dents=rng.uniform(0, 1.8),
        dirt=rng.uniform(0, 1.8),
    )
    grey = rng.uniform(0.4, 0.8) if rng.random() < 0.25 else math.exp(rng.uniform(math.log(0.03), math.log(0.3)))
    reflectance = np.clip(grey * np.exp(rng.normal(0, 0.5 if rng.random() < 0.25 else 0.08, 3)), 0.01, 0.9)
    camera = CameraWorld(noise_scale=math.exp(rng.uniform(-1, 1.7)), jpeg_quality=int(rng.integers(50, 96)))
    return difficulty, tuple(reflectance), camera


def _box(layout: Layout, sprites: list[Sprite], ends_mm: Floats, rng: np.random.Generator) -> Box:
    """As the tracker would draw it, and about as loosely."""
    edges_mm = [
        sprite.across_mm + (np.flatnonzero(sprite.covered.any(axis=1)) - len(sprite.covered) / 2) * layout.mm_per_px
        for sprite in sprites
    ]
    across_mm = np.array([min(map(np.min, edges_mm)), max(map(np.max, edges_mm))]) + rng.normal(0, 3.5, 2)
    size_px = layout.height_px, layout.width_px
    edges_px = np.r_[across_mm, ends_mm] / layout.mm_per_px + np.repeat(size_px, 2) / 2
    return Box.around(edges_px, size_px, layout.mm_per_px)
