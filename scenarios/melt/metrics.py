"""The names and meanings of the melt station's metrics and events."""

from scenarios.metrics import MetricKind

ESTIMATES = {
    "rmsep_wt_pct": MetricKind("Root mean square error of the estimates, against the blend in the cell", "periods"),
    "worst_error_wt_pct": MetricKind("The largest error of an estimate that carried no flag", "periods"),
    "coverage": MetricKind("Share of the 95 % intervals that held the truth", "periods"),
    "half_width_wt_pct": MetricKind("Median half-width of those intervals", "periods"),
    "flagged": MetricKind("Share of scans with no estimate, or with a sensor left out", "periods"),
    "steady_h": MetricKind("Hours in which neither feed nor fault had changed for twice settle_s", "runs"),
    "false_alarms": MetricKind("Changes of blend or grade that were reported in those hours", "runs"),
}

GRADES = {
    "grades.reported": MetricKind("Share of grade changes reported within 3 minutes of reaching the cell", "changes"),
    "grades.delay_s": MetricKind("Median seconds from reaching the cell to the report", "changes"),
    "grades.detected_s": MetricKind("Median seconds from the change at the feeders to the report", "changes"),
    "grades.purge_s": MetricKind("Median seconds from the change until the old grade is under 2 %", "changes"),
    "grades.blend_alarms": MetricKind("Share of grade changes that raised the blend's alarm", "changes"),
    "grades.purge_kg": MetricKind(
        "Median kg from the change until the old grade is under 2 % of the output", "changes"
    ),
    "grades.reported_by_pressure": MetricKind("Share that die pressure alone showed within 3 minutes", "changes"),
}

FEEDERS = {
    "steps.scans_to_alarm": MetricKind("The most scans from a feeder's step reaching the cell to the alarm", "steps"),
    "drifts.off_at_alarm_wt_pct": MetricKind("The furthest that a drift had gone, in the cell, at the alarm", "drifts"),
}

FOULING = {
    "fouling.flagged": MetricKind("Share of foulings that were flagged", "foulings"),
    "fouling.unflagged_error_wt_pct": MetricKind("The largest error without a flag, while a window fouled", "foulings"),
    "fouling.sensor_error_wt_pct": MetricKind("The least error of that sensor alone when a fouling ended", "foulings"),
}

SAFETY = {
    "safety.interlocks_broken": MetricKind("Times that the screw turned cold, or the die was at rupture", "runs"),
    "safety.left_on": MetricKind("How many of the laser, the screw and the heaters were on at the end", "runs"),
    "safety.trips": MetricKind("Times that an interlock stopped the screw or the laser", "runs"),
}

SOURCES = {"nir": "NIR", "raman": "Raman", "low": "low-level fusion", "mid": "mid-level fusion"}
REGRESSORS = ("pls", "ann", "elm")
MODELS = {
    "paper": "the paper's choice, the ANN on mid-level fusion",
    **{
        f"paper.{source}.{name}": f"{name.upper()} on {words}"
        for source, words in SOURCES.items()
        for name in REGRESSORS
    },
    "default": "the default method",
    "default.single": "the default method, scan by scan",
    "default.nir": "the default method on NIR, scan by scan",
    "default.raman": "the default method on Raman, scan by scan",
    "own": "the user's own method",
}
PAPER = {
    **{
        f"{key}.error": MetricKind(f"RMSEP in wt %, mean of the sets: {words}", "blends")
        for key, words in MODELS.items()
    },
    **{
        f"{key}.repeatability_wt_pct": MetricKind(f"Mean standard deviation within a blend: {MODELS[key]}", "blends")
        for key in ("paper", "default", "own")
    },
    "error_ratio": MetricKind("The default method's error over the paper's", "blends"),
    "paper.unseen_grade_ratio": MetricKind(
        "Error on unseen grades over that on taught ones, of ANNs and ELMs", "blends"
    ),
    "paper.fusion_ratio": MetricKind("The ANN's error on fused data over that on single sensors", "blends"),
    "paper.raman_pls_ratio": MetricKind("The error of PLS on Raman over that of the next worst model", "blends"),
}

EVENTS = {
    "blend_change": "The estimate left the tolerance",
    "grade_change": "The spectra changed in a way that the blend does not explain",
    "pressure_change": "The die pressure moved to another level",
    "outside_calibration": "A sensor's spectra began to lie outside the calibration",
    "one_sensor": "Estimates began to come from one sensor of the two",
    "no_estimate": "Scans began to give no estimate",
    "no_melt": "The die pressure fell so low that the cell is taken to be empty",
    "laser_lost": "The laser went off, or left its set power",
    "over_pressure": "A trip: the die pressure passed its limit",
    "temperature_alarm": "A trip: a zone left its band",
    "sensor_break": "A trip: a temperature or pressure sensor broke",
    "drive_fault": "A trip: the screw's drive reported a fault, or it stalled",
    "line_stopped": "A trip: an observed extruder stopped, or lost its melt",
}
