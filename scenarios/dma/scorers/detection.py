"""How contamination and the number of pellets decide whether a lot is held."""

import numpy as np

from scenarios.dma.settings import DmaSettings
from scenarios.metrics import rate
from scenarios.scoring import Findings, Plot, Recorded, Series


def score(recorded: Recorded, settings: DmaSettings) -> Findings:
    if not (message := next(recorded.messages("detection"), None)):
        return Findings()
    counts, levels_pct, hosts, is_held = (message.data[key] for key in ("pellets", "levels_pct", "hosts", "is_held"))
    series = [
        Series(f"{count} pellet{'s' * (count > 1)}", levels_pct, held.mean(axis=1))
        for count, held in zip(counts.tolist(), is_held, strict=True)
    ]
    every_pct = np.arange(101)
    series.append(Series(f"the most for {counts[-1]}", every_pct, 1 - (1 - every_pct / 100) ** counts[-1], "dashed", 6))
    caption = (
        f"Simulated. Each point is {len(hosts)} lots, recombined from the pellets of {len(set(hosts))} good ones, with "
        "any other grade as the contaminant. The dashed line is the chance that a foreign pellet is drawn at all."
    )
    about = ["lots.bad_held", "lots.contaminated_held", "detection.at_half"]
    labels = "Foreign pellets (%)", "Lots held (fraction)"
    plot = Plot("Detection against contamination", caption, about, *labels, series)
    return Findings({"detection.at_half": rate(is_held[-1, levels_pct.index(50)], hosts)}, [plot])
