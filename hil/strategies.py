"""Hypothesis strategies for testing one's own classifier on the twin."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from hypothesis import strategies as st

from hil.shadowing import refuse_if_shadowed

refuse_if_shadowed()

from hil.bench.session import open_rig  # noqa: E402
from hil.bench.setup import unrecorded  # noqa: E402
from hil.station import find_station  # noqa: E402
from instruments.errors import InputError, InvalidValue, known_name  # noqa: E402
from instruments.granulate.layout import SENSORS  # noqa: E402
from instruments.readings import Floats  # noqa: E402
from scenarios.granulate.procedures.scanner import Scanner  # noqa: E402
from scenarios.granulate.settings import GranulateSettings  # noqa: E402
from scenarios.procedure import Surroundings  # noqa: E402
from twin.emulators.faults import WIRE_FAULTS  # noqa: E402
from twin.materials.catalogue import load_catalogue  # noqa: E402

__all__ = ["Spectrum", "faults", "feeds", "materials", "spectra"]


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One simulated scan of the granulate station, as a method gets it."""

    shares_pct: Mapping[str, float]
    fault: str
    """The one that stood, if any."""
    flag: str
    """`saturated`, `dark` or `nan` if the station would have kept this scan from the method."""
    seed: int
    wavelength_nm: Floats
    reflectance: Floats

    @property
    def material(self) -> str:
        """The main one."""
        return max(self.shares_pct, key=self.shares_pct.__getitem__)

    def __repr__(self) -> str:
        return f"Spectrum({self.shares_pct}, fault={self.fault!r}, flag={self.flag!r}, seed={self.seed})"


def materials(polymers: Collection[str] | None = None) -> st.SearchStrategy[str]:
    """Names from the catalogue, optionally only those of some polymers, such as PE."""
    names = list(load_catalogue())
    wanted = [_known(each, {name.partition("-")[0] for name in names}, "polymer") for each in polymers or ()]
    return st.sampled_from([name for name in names if not wanted or name.partition("-")[0] in wanted])


@st.composite
def feeds(draw: st.DrawFn, of: Any = None, most: int = 2, least_pct: int = 10) -> dict[str, float]:
    """Shares by mass of up to `most` materials, from a list of names or a strategy."""
    source = materials() if of is None else of if isinstance(of, st.SearchStrategy) else st.sampled_from(list(of))
    names, left_pct, shares_pct = (
        draw(st.lists(source, min_size=1, max_size=min(most, 100 // least_pct), unique=True)),
        100,
        {},
    )
    for later, name in reversed(list(enumerate(names))):
        shares_pct[name] = float(draw(st.integers(least_pct, left_pct - later * least_pct)) if later else left_pct)
        left_pct -= int(shares_pct[name])
    return shares_pct


@st.composite
def spectra(
    draw: st.DrawFn,
    of: Any = None,
    *,
    sensors: Sequence[str] = SENSORS,
    noise_scale: st.SearchStrategy[float] | float = 1,
    fault: st.SearchStrategy[Mapping[str, Any]] | None = None,
) -> Spectrum:
    """`of` is a name, a list of names, or a strategy of names or feeds. Each example is a fresh lot on a fresh rig."""
    of = materials() if of is None else [of] if isinstance(of, str) else of
    fed, catalogue = draw(of if isinstance(of, st.SearchStrategy) else st.sampled_from(list(of))), load_catalogue()
    shares_pct = {
        _known(name, catalogue, "material"): pct
        for name, pct in ({fed: 100.0} if isinstance(fed, str) else fed).items()
    }
    seed, used = draw(st.integers(0, 2**32 - 1)), [_known(sensor, SENSORS, "sensor") for sensor in sensors]
    world = {"noise_scale": draw(noise_scale) if isinstance(noise_scale, st.SearchStrategy) else noise_scale}
    settings = GranulateSettings.model_validate({f"{each}_range_nm": None for each in SENSORS if each not in used})
    step = draw(fault) if fault is not None else {}
    with open_rig("granulate", seed=seed, world=world) as rig:
        nobody: Any = None
        scanner = Scanner(
            Surroundings({role: rig[role] for role in rig.devices}, rig.clock, nobody, unrecorded, nobody), settings
        )
        rig.perform(feed=shares_pct)
        scan = scanner.scan()
        if step:
            rig.perform(**step)
            scan = scanner.scan()
    reflectance = np.asarray(scan.spectrum.reflectance[0])
    return Spectrum(shares_pct, step.get("fault", ""), scan.fault, seed, scanner.axis.wavelength_nm, reflectance)


def faults(station: str = "granulate", where: Literal["world", "wire"] = "world") -> st.SearchStrategy[dict[str, Any]]:
    """Timeline steps without their `at_s`, for `rig.perform`, `spectra` or a scenario's overrides."""
    found = find_station(station)
    if where == "wire":
        steps = [
            {"wire_fault": fault, "device": name}
            for name, role in found.roles.items()
            for fault in WIRE_FAULTS.get((role.wired or {}).get("driver", ""), ())
        ]
        return st.sampled_from([step for step in steps if step["wire_fault"] != "mended"])
    names = [name for option in get_args(found.step.model_fields["fault"].annotation) for name in get_args(option)]
    return st.one_of([_completed(found.name, name) for name in names if name != "mended"])


def _completed(station: str, fault: str) -> st.SearchStrategy[dict[str, Any]]:
    from scenarios.conveyor.setup import GRADED_FAULTS
    from scenarios.melt.setup import DEVICES_OF_FAULT

    keys: dict[str, st.SearchStrategy[Any]] = {"fault": st.just(fault)}
    if station == "melt" and fault in DEVICES_OF_FAULT:
        keys["device"] = st.sampled_from(DEVICES_OF_FAULT[fault])
    if fault == "feeder" or (station == "conveyor" and fault in GRADED_FAULTS):
        keys["by_pct"] = st.integers(-20, 20) if fault == "feeder" else st.integers(1, 100)
    return st.fixed_dictionaries(keys)


def _known(name: str, valid: Collection[str], kind: str) -> str:
    try:
        return known_name(name, valid, kind)
    except InvalidValue as error:
        raise InputError(str(error)) from error
