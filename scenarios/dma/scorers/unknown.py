"""Whether a group that was left out of the teaching was rejected."""

from collections import Counter

import numpy as np

from scenarios.dma.settings import DmaSettings
from scenarios.metrics import rate, with_interval
from scenarios.scoring import Findings, Recorded, Table


def score(recorded: Recorded, settings: DmaSettings) -> Findings:
    if not (message := next(recorded.messages("unknown"), None)):
        return Findings()
    left_out, named = np.array(list(message.data["named"])), np.array(list(message.data["named"].values()))
    is_unknown, lots = left_out[:, None] == message.data["groups"], np.broadcast_to(message.data["lots"], named.shape)
    by_group, rows = [], []
    for group, answers, own, of_lot in zip(left_out.tolist(), named, is_unknown, lots, strict=True):
        by_group.append(rate(answers[own] == "", of_lot[own]))
        taken_for = ", ".join(f"{name} ({count})" for name, count in Counter(answers[own]).most_common() if name)
        false_alarms = with_interval(rate(answers[~own] == "", of_lot[~own]))
        rows.append([group, str(own.sum()), with_interval(by_group[-1]), false_alarms, taken_for])
    metrics = {
        "unknown.rejected": rate(named[is_unknown] == "", lots[is_unknown]),
        "unknown.worst_rejected": min(filter(None, by_group), key=lambda metric: metric.value),
        "unknown.false_alarms": rate(named[~is_unknown] == "", lots[~is_unknown]),
    }
    columns = ["Left out", "Pellets", "Rejected (95 %)", "False alarms (95 %)", "Taken for"]
    caption = "Simulated. The method is fitted again without each group, and meets fresh lots of all of them."
    return Findings(metrics, [Table("A group that was never taught", caption, list(metrics), columns, rows, True)])
