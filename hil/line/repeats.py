"""The same shift again, without one station."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from hil.bench.file import Bench
from hil.bench.fit import Fit
from hil.loading import Scenario
from scenarios.line.setup import STATIONS
from scenarios.model_file import StoredModel


def repeats_of(scenario: Scenario, models: Mapping[str, StoredModel]) -> Iterator[tuple[str, Scenario]]:
    """On the bench `twin`, with each station's model as it was taught, by its prefix."""
    if not (scenario.line and (section := scenario.line.section).compare):
        return
    bench, fits = Bench("twin"), []
    for plan in (fit.plan for fit in scenario.fits):
        own = bench.section_for(plan.prefix.rstrip("."), plan.station)
        assert own
        fits.append(Fit(replace(plan, teach=None, model=models[plan.prefix], score=()), bench, own))
    for station in (name for name in STATIONS if name not in section.without):
        lessened = section.model_copy(update={"without": [*section.without, station], "compare": False})
        line = replace(scenario.line, section=lessened)
        yield station, replace(scenario, name=f"{scenario.name} without {station}", bench=bench, fits=fits, line=line)
