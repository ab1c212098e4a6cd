"""One method's recorded answers in one of the paper's settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from instruments.readings import Bools, Floats, Ints
from scenarios.metrics import Metric, mean_error, rate


class Trial:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.data = data
        self.method: str = data["method"]
        self.setting: str = data["setting"]
        self.share_pct: Floats = 100 * data["first_share"]
        self.pair: Ints = data["truth"] @ [len(data["names"]), 1]
        self.is_wrong: Bools = (np.sort(data["named"]) != np.sort(data["truth"])).any(axis=1)
        self.is_rejected: Bools = ~(data["misfit"] <= 1)
        self.share_errors_pct: Floats = 100 * data["estimated_share"] - self.share_pct
        # On metal the paper counts the granulate's share, and between granulates the lesser one.
        self.least_pct: Floats = (
            self.share_pct if self.is_on_metal else np.minimum(self.share_pct, 100 - self.share_pct)
        )

    @property
    def is_on_metal(self) -> bool:
        return self.setting.startswith("metal.")

    @property
    def error(self) -> Metric | None:
        return rate(self.is_wrong, self.pair)

    @property
    def share_error(self) -> Metric | None:
        """None for a method that cannot be told the pair."""
        is_given = np.isfinite(self.share_errors_pct)
        return mean_error(np.abs(self.share_errors_pct[is_given]), self.pair[is_given])

    @property
    def recall(self) -> Metric | None:
        return rate(self.is_rejected[self.is_wrong], self.pair[self.is_wrong])

    @property
    def precision(self) -> Metric | None:
        return rate(self.is_wrong[self.is_rejected], self.pair[self.is_rejected])
