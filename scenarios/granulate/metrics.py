"""The names and meanings of the granulate station's metrics and events."""

from scenarios.granulate.setup import RESIDUE_LEVELS_PCT
from scenarios.metrics import MetricKind

IDENTIFICATION = {
    "flagged": MetricKind("Share of scans flagged as saturated, dark or NaN, and not classified", "feeds"),
    "error": MetricKind("Share of scans of one or two taught materials that did not name exactly those", "feeds"),
    "major_error": MetricKind(
        "Share of those scans that were rejected, or whose main material is not in the feed", "feeds"
    ),
    "share_error_pct": MetricKind("Error of the shares by mass in points, from the mean of each feed's scans", "feeds"),
}

FOREIGN = {
    "foreign.rejected": MetricKind("Share of foreign feeds, of both kinds, that raised the alarm", "compositions"),
    "foreign.unknown_rejected": MetricKind(
        "Share of feeds with an untaught material that raised the alarm", "compositions"
    ),
    "foreign.triples_rejected": MetricKind(
        "Share of feeds of three or more taught materials that raised the alarm", "compositions"
    ),
    "foreign.false_alarms": MetricKind("Share of feeds of one or two taught materials that raised the alarm", "feeds"),
}

LOOK_WORDS = {
    "other": "two granulates that look different",
    "same_colour": "two granulates of one colour",
    "natural": "two natural granulates",
    "one_black": "a black granulate and another",
    "black": "two black granulates",
}
LOOKS = {
    f"looks.{look}_error": MetricKind(f"Share of scans of a blend of {words} that did not name both", "feeds")
    for look, words in LOOK_WORDS.items()
}

CHANGEOVER = {
    "changes.refused": MetricKind(
        "Share of changes refused beforehand, as a pair that cannot be told apart", "changes"
    ),
    "changes.clean_too_early": MetricKind("Share of watched changes called clean above dirty_above_pct", "changes"),
    "changes.clean_in_time": MetricKind(
        "Share of watched changes called clean no later than 50 scans after falling below clean_below_pct",
        "changes",
    ),
    "changes.residue_when_clean_pct": MetricKind(
        "Median true residue, by mass, when a change was called clean", "changes"
    ),
    "residue.false_alarms": MetricKind("Share of watched feeds with no residue in which some was found", "feeds"),
    **{
        f"residue.scans_to_find_{level:g}_pct": MetricKind(
            f"Median scans until a steady {level:g} % by mass was found", "feeds"
        )
        for level in RESIDUE_LEVELS_PCT[1:]
    },
}

METHODS = {"paper": "the paper's method", "default": "the default method", "own": "the user's own method"}
_SETTINGS = {
    "": "all pairs, all sensors, the paper's split",
    "by_scan.": "all pairs, all sensors, tested on scans that it was not taught",
    "vis.": "all pairs, VIS alone",
    "nir.": "all pairs, NIR alone",
    "metal.": "granulate on metal, all sensors",
    "metal.vis.": "granulate on metal, VIS alone",
    "metal.nir.": "granulate on metal, NIR alone",
    "physical.": "physical mixtures of fresh lots",
}
PAPER = {
    **{
        f"{method}.{setting}{name}": MetricKind(f"{meaning}: {method_words}, {setting_words}", "pairs")
        for setting, setting_words in _SETTINGS.items()
        for method, method_words in METHODS.items()
        for name, meaning in (
            ("error", "Wrong pairs"),
            ("share_error_pct", "Share error in points, given the true pair"),
        )
    },
    **{
        f"{setting}error_ratio": MetricKind(
            f"The default method's error over the paper's: {_SETTINGS[setting]}", "pairs"
        )
        for setting in ("", "by_scan.", "physical.")
    },
    "paper.validator.recall": MetricKind("Share of the network's wrong pairs that the validator rejected", "pairs"),
    "paper.validator.precision": MetricKind("Share of the validator's rejections that were wrong pairs", "pairs"),
}

EVENTS = {
    "clean": "The watched residue was called clean",
    "residue": "The watched residue was found",
    "refused": "A watch was refused, because the pair cannot be told apart",
    "foreign": "The foreign-material alarm came on",
    "flagged": "Scans began to be flagged as saturated, dark or NaN",
}
