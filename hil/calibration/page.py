"""The page that plots the calibrated twin against the measurement."""

from collections.abc import Sequence

from hil.calibration.observed import Observed
from hil.calibration.parameter import Parameter
from hil.reports.page import rendered
from scenarios.scoring import Figure, Table


def page(observed: Observed, file_name: str, parameters: Sequence[Parameter], figures: Sequence[Figure]) -> str:
    fitted = [each for each in parameters if each.uncertainty]
    left_out = [each for each in parameters if not each.is_determined]
    taken = [each for each in parameters if each.is_determined and not each.uncertainty]
    tables = [
        Table(
            "Fitted",
            "Axis and resolution are measured against the twin's own bands. On real materials the errors of those "
            "bands count too, and an error that all of them share is not in the interval.",
            (),
            ("Key", "Value", "±\N{NO-BREAK SPACE}(95\N{NO-BREAK SPACE}%)", "From"),
            [(each.key, each.shown_value, each.shown_uncertainty, each.basis) for each in fitted],
        ),
        Table(
            "Not determined",
            "These are left out of the file, so the twin keeps its own.",
            (),
            ("Key", "Why"),
            [(each.key, each.why_not) for each in left_out],
        ),
        Table(
            "Taken without a fit",
            "",
            (),
            ("Key", "Value", "From"),
            [(each.key, each.shown_value, each.basis) for each in taken],
        ),
    ]
    shown = [each for each in (*tables[:2], *figures, tables[2]) if not isinstance(each, Table) or each.rows]
    return rendered("calibration.html.jinja", observed=observed, file_name=file_name, figures=shown)
