"""What a run found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from scenarios.checks import Outcome
from scenarios.metrics import Metric, MetricKind

if TYPE_CHECKING:
    from scenarios.scoring import Figure

Verdict = Literal["pass", "fail", "error", "aborted", "skipped"]

EXIT_FAILED, EXIT_BAD_INPUT, EXIT_INSTRUMENT, EXIT_SIGNAL_BASE = 1, 2, 3, 128


@dataclass(frozen=True)
class ScenarioResult:
    name: str
    verdict: Verdict
    reason: str
    exit_status: int
    simulated_s: float = 0
    wall_s: float = 0
    outcomes: Sequence[Outcome] = ()
    metrics: Mapping[str, Metric] = field(default_factory=dict)
    metric_kinds: Mapping[str, MetricKind] = field(default_factory=dict, repr=False)
    figures: Sequence[Figure] = field(default=(), repr=False)
    header: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The resolved scenario, bench, seed and versions."""
    models: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    """The manifest of each station's model."""
    recording: Path | None = None
    error_by_material: Mapping[str, Metric] = field(default_factory=dict, repr=False)
    better: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Whether `lower` or `higher` is better, for each metric that a comparison watches."""


@dataclass(frozen=True)
class RunResult:
    folder: Path
    scenarios: Sequence[ScenarioResult]
    signal_number: int | None = None

    @property
    def verdict(self) -> Verdict:
        worst_first: Sequence[Verdict] = ("error", "aborted", "fail", "skipped", "pass")
        return min((scenario.verdict for scenario in self.scenarios), key=worst_first.index)

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        worst = max(scenario.exit_status for scenario in self.scenarios)
        return EXIT_SIGNAL_BASE + self.signal_number if self.signal_number and worst != EXIT_INSTRUMENT else worst
