"""From a cold start to the shut-down: the interlocks, and what was left on."""

import numpy as np

from scenarios.melt.settings import MeltSettings
from scenarios.metrics import exactly
from scenarios.safety import left_on
from scenarios.scoring import Figure, Findings, Plot, Recorded, Series, Table


def score(recorded: Recorded, settings: MeltSettings) -> Findings:
    violations, switchings = list(recorded.messages("truth/violation")), list(recorded.messages("truth/switched"))
    metrics = {
        "safety.interlocks_broken": exactly(len(violations), 1),
        "safety.left_on": left_on(recorded),
        "safety.trips": exactly(len(list(recorded.messages("trip"))), 1),
    }
    log = [(time_s, f"{data['device']} {'on' if data['is_on'] else 'off'}") for _, time_s, data in switchings]
    log += [(time_s, f"BROKEN: {data['what']}") for _, time_s, data in violations]
    rows = [[f"{time_s:.0f}", text] for time_s, text in sorted(log, key=lambda entry: entry[0])]
    caption = "As the twin saw it. Time zero is the start of production."
    figures: list[Figure] = (
        [Table("What was switched", caption, ["safety.left_on"], ["Time (s)", "Event"], rows)] if rows else []
    )

    if readings := list(recorded.messages("heaters/temperatures_c")):
        minutes = [message.time_s / 60 for message in readings]
        zones_c = np.transpose([[zone["value"] for zone in message.data["result"]] for message in readings])
        series = [Series(zone, minutes, values) for zone, values in zip(settings.set_points_c, zones_c, strict=True)]
        caption = "As the controllers reported them."
        figures.append(
            Plot("Temperatures", caption, ["safety.interlocks_broken"], "Time (min)", "Temperature (°C)", series)
        )
    if readings := list(recorded.messages("pressure/pressure_bar")):
        pressures_bar = [message.data["result"]["value"] for message in readings]
        pressure = Series("", [message.time_s / 60 for message in readings], pressures_bar, "points")
        caption = f"It trips above {settings.max_pressure_bar:g} bar."
        figures.append(
            Plot("Die pressure", caption, ["safety.trips", "over_pressure"], "Time (min)", "Pressure (bar)", [pressure])
        )
    return Findings(metrics, figures)
