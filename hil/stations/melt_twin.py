"""The melt station's twin, as the benches and the timeline see it."""

from hil.station import Plan, Twin
from hil.stations.melt_script import blend_of
from instruments.interfaces import Note
from scenarios.melt.setup import MeltStep
from scenarios.procedure import Record
from twin.melt.rig import MeltRig
from twin.plant import Plant

HEATING_POLL_S, HOT_WITHIN_K, FILLING_RESIDENCES = 1.0, 3.0, 3


class MeltTwin(Twin):
    handling_s = 30.0  # assumed

    def __init__(self, plant: Plant, plan: Plan, truth: Record) -> None:
        super().__init__()
        self._plant = plant
        self._plan = plan
        self.rig = rig = MeltRig(plant, plan.world, plan.streams, truth)
        rig.declare(blend_of(plan))
        line = {"heaters": rig.extruder.heaters, "screw": rig.extruder.screw, "pressure": rig.extruder}
        self.parts = {**rig.spectrometers, "lamp": rig.lamp, "laser": rig.laser, **line}

    def act(self, request: Note) -> None:
        if request.kind == "empty":
            self.rig.empty()
        elif request.kind == "load":
            self.rig.feed(request.details["feed_pct"])
            if self._plan.settings.is_observing and not self.rig.extruder.screw.speed_rpm():
                self._start_production()

    def perform(self, step: MeltStep) -> None:
        if step.feed:
            self.rig.feed(step.feed)
        elif step.fault:
            self.rig.inject(step.fault, step.device or "", step.by_pct or 0, step.rate_pct_h or 0)

    def _start_production(self) -> None:
        """As the plant's own staff would, at the machine."""
        extruder, settings = self.rig.extruder, self._plan.settings
        extruder.heaters.set_temperatures(list(settings.set_points_c.values()))
        while any(zone.temperature_c < zone.set_point_c - HOT_WITHIN_K for zone in extruder.heaters.zones.values()):
            self._plant.sleep(HEATING_POLL_S)
        extruder.screw.run(settings.screw_rpm)
        self._plant.sleep(FILLING_RESIDENCES * self._plan.world.extruder.residence_s(settings.screw_rpm))
