"""The camera above the belt, and what goes wrong with it."""

from collections.abc import Callable
from itertools import count

import cv2
import numpy as np

from instruments.camera.jpeg import encode
from instruments.conveyor.layout import LONGEST_ITEM_MM, Layout
from instruments.streams import HARDWARE, Streams
from twin.conveyor.belt import Belt, Rider
from twin.conveyor.imager import Imager
from twin.conveyor.lighting import Lighting
from twin.conveyor.scene import Scene
from twin.conveyor.sprite import Sprite
from twin.conveyor.world import ConveyorWorld
from twin.plant import Plant, Process

DROPPED_SHARE = 0.3


class Ramp:
    """A level that moves in a straight line to another."""

    def __init__(self, plant: Plant, level: float) -> None:
        self._plant = plant
        self._times_s, self._levels = (0.0, 0.0), (level, level)

    def move_to(self, level: float, over_s: float) -> None:
        self._times_s, self._levels = (self._plant.now_s(), self._plant.now_s() + over_s), (self.level(), level)

    def level(self) -> float:
        return float(np.interp(self._plant.now_s(), self._times_s, self._levels))


class VirtualCamera:
    def __init__(self, plant: Plant, layout: Layout, world: ConveyorWorld, belt: Belt, streams: Streams) -> None:
        self._plant = plant
        self._layout = layout
        self._world = world.camera
        self._belt = belt
        self._scene = Scene(layout, world.belt.reflectance, world.difficulty, HARDWARE.generator("conveyor.belt"))
        self._imager = Imager(layout, world.camera, world.noise_scale, streams.generator("camera.noise"))
        self._drops = streams.generator("camera.drops")
        self._sprites: dict[Rider, Sprite] = {}
        self._last = b""
        self.lighting = Lighting(layout, world.light, world.camera.exposure_ms / 1000, streams.generator("shadows"))
        self.lamp, self.lens_dirt = Ramp(plant, 1), Ramp(plant, 0)
        self.fault = ""

    def stream_to(self, deliver: Callable[[bytes], None]) -> None:
        self._plant.env.process(self._stream(deliver))

    def expose(self) -> bytes:
        travel_mm, reach_mm = self._belt.travel_mm(), (self._layout.field_mm + LONGEST_ITEM_MM) / 2 + 30
        self._sprites = {
            rider: self._sprites.get(rider) or self._scene.sprite(rider.offer.item.look)
            for rider in self._belt.riders
            if abs(rider.centre_mm(travel_mm)) < reach_mm
        }
        placed = [(sprite, rider.centre_mm(travel_mm)) for rider, sprite in self._sprites.items()]
        light = self.lighting.at(self._plant.now_s()) * self.lamp.level() * (self.fault != "black_frames")
        radiance = self._scene.radiance(travel_mm, placed)
        picture = self._imager.picture(radiance, light, self._belt.speed_mm_s(), self.lens_dirt.level())
        if self.fault == "resized_frames":
            picture = cv2.pyrDown(picture)  # type: ignore[assignment]
        jpeg = encode(picture, self._world.jpeg_quality)
        # What arrives of a cut frame may still decode.
        return jpeg[: len(jpeg) * 2 // 3] if self.fault == "cut_frames" else jpeg

    def _stream(self, deliver: Callable[[bytes], None]) -> Process:
        env, start_s = self._plant.env, self._plant.now_s()
        for number in count(1):
            yield env.timeout(start_s + number / self._layout.frames_per_s - self._plant.now_s())
            if self.fault == "stalled_stream" or (
                self.fault == "dropped_frames" and self._drops.random() < DROPPED_SHARE
            ):
                continue
            try:
                if self.fault != "frozen_frames" or not self._last:
                    self._last = self.expose()
            except Exception as failure:
                self._plant.cancel(failure)
                return
            env.timeout(self._world.latency_ms / 1000, self._last).callbacks.append(lambda sent: deliver(sent.value))
