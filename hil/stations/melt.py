"""The melt station."""

from collections.abc import Mapping

from hil.station import Role, Scorer, Station, lazily, score_in
from hil.stations.melt_plan import demands, resolve, uses
from hil.stations.melt_script import MeltScript
from instruments import kinds
from instruments.manual import ManualLamp
from instruments.melt.layout import SENSORS
from scenarios.melt import metrics
from scenarios.melt.settings import MeltSettings
from scenarios.melt.setup import MeltStep, Teach
from twin.melt.world import MeltWorld

_NIR = {"driver": "ocean-usb", "address": "nirquest512"}
_CONTROLLERS = {"driver": "modbus", "address": "/wire/controllers"}
_SCREW = {"driver": "modbus", "address": "screw.wire:502", "rpm_per_hz": 2}

# The heaters after the screw, so that it never turns in a cooling barrel.
_ROLES = {
    "laser": Role(
        kinds.LASER,
        {"driver": "cobolt", "address": "/wire/laser", "control": True, "limits": {"max_power_w": 0.5}},
        guarded_by=("pressure", "screw"),
        coupled_to=("raman",),
        when_absent={"raman_range_per_cm": None},
    ),
    "screw": Role(
        kinds.DRIVE,
        _SCREW | {"control": True, "limits": {"max_speed_rpm": 300}},
        guarded_by=("pressure", "heaters"),
        coupled_to=("pressure", *SENSORS),
    ),
    "heaters": Role(
        kinds.HEATERS, _CONTROLLERS | {"control": True, "limits": {"max_temperature_c": 350}}, coupled_to=("pressure",)
    ),
    "lamp": Role(kinds.LAMP, _NIR, coupled_to=("nir",), by_hand=lambda prompt, settings: ManualLamp(prompt)),
    "pressure": Role(kinds.GAUGE, _CONTROLLERS | {"unit": 5}, coupled_to=SENSORS),
    "nir": Role(kinds.SPECTROMETER, _NIR, when_absent={"nir_range_nm": None}),
    "raman": Role(
        kinds.SPECTROMETER, {"driver": "ocean-usb", "address": "qe65-pro"}, when_absent={"raman_range_per_cm": None}
    ),
}

_METHOD = "hil.stations.melt_method"

_SCORERS: Mapping[str, Scorer] = {
    "estimates": Scorer(metrics.ESTIMATES, score_in("scenarios.melt.scorers.estimates")),
    "grades": Scorer(metrics.GRADES, score_in("scenarios.melt.scorers.grades")),
    "feeders": Scorer(metrics.FEEDERS, score_in("scenarios.melt.scorers.feeders")),
    "fouling": Scorer(metrics.FOULING, score_in("scenarios.melt.scorers.fouling")),
    "safety": Scorer(metrics.SAFETY, score_in("scenarios.melt.scorers.safety")),
    "paper": Scorer(metrics.PAPER, score_in("scenarios.melt.scorers.paper"), lazily(_METHOD, "paper_experiment")),
}

STATION = Station(
    name="melt",
    summary="NIR and Raman through the melt at an extruder's die: what blend is leaving it, and has a grade changed?",
    world=MeltWorld,
    settings=MeltSettings,
    teach=Teach,
    step=MeltStep,
    roles=_ROLES,
    twin=lazily("hil.stations.melt_twin", "MeltTwin"),
    procedures=lazily(_METHOD, "procedures"),
    scorers=_SCORERS,
    events=metrics.EVENTS,
    script=MeltScript,
    resolve=resolve,
    uses=uses,
    demands=demands,
    main_error="rmsep_wt_pct",
    assumed={
        "extruder.mixed_pct": (5, 20),
        "extruder.wall_pct": (10, 30),
        "extruder.wall_exchange": (0.15, 0.4),
        "difficulty.turbidity_per_cm": (5, 12),
        "difficulty.band_spread_pct": (3, 7),
        "difficulty.flow_noise_pct": (1, 2),
    },
    times_real_time=2000,
    without_twin={*metrics.ESTIMATES, "safety.trips"},
    about_faults={"flagged", "safety.trips"},
    answers=lazily("scenarios.melt.recorded", "answers"),
    rows=lazily("scenarios.melt.recorded", "rows"),
    replayer=lazily(_METHOD, "replayer"),
)
