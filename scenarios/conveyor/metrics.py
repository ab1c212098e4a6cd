"""The names and meanings of the conveyor station's metrics and events."""

from scenarios.metrics import MetricKind

CAUSES = ("vision", "lateness", "air")
BREAKING_SHARE = 0.1

SORTING = {
    "purity": MetricKind("Share of the items in the PET bin that are PET", "items"),
    "yield": MetricKind("Share of the PET items that reached the PET bin", "items"),
    "reject_purity": MetricKind("Share of the items in the reject bin that are not PET", "items"),
    "pvc_ppm": MetricKind("PVC in the PET bin, by mass", "items"),
    "clear_through": MetricKind("Share of the clear items of other polymers that reached the PET bin", "items"),
    "decision_error": MetricKind("Share of items for which the decision, or the lack of one, was wrong", "items"),
    "calibration_gap": MetricKind("Mean distance between the stated probability and the share of PET", "items"),
    "undecided": MetricKind("Share of items that had no decision", "items"),
    "undecided_ejected": MetricKind("Items with no decision that reached the PET bin", "items"),
    "misses.vision": MetricKind("Share of items in the wrong bin for a wrong decision, or none", "items"),
    "misses.lateness": MetricKind("Share of items in the wrong bin for a mistimed jet, or frames left unread", "items"),
    "misses.air": MetricKind("Share of items in the wrong bin for a weak jet, or one that took a neighbour", "items"),
    "latency.stated_ms": MetricKind("From frame to decision, as it counts on a simulated clock", "runs"),
    "latency.measured_ms": MetricKind("Median time from frame to decision, measured on this computer", "decisions"),
    "latency.worst_ms": MetricKind("The longest measured time from frame to decision", "decisions"),
    "safety.left_on": MetricKind("How many of the belt and the jet were on at the end", "runs"),
    "left_on_belt": MetricKind("Items that had reached no bin at the end", "items"),
}

THROUGHPUT = {
    "throughput.top_speed_m_s": MetricKind(
        f"The fastest feed up to which lateness and air cost at most {BREAKING_SHARE:.0%} of the PET", "feeds"
    ),
    "throughput.top_items_per_s": MetricKind("Items a second at the top speed", "feeds"),
    "throughput.broken_feeds": MetricKind(
        f"Feeds in which lateness and air cost over {BREAKING_SHARE:.0%} of the PET", "feeds"
    ),
    "throughput.purity": MetricKind("Purity of the PET bin, up to the top speed", "items"),
    "throughput.yield": MetricKind("Yield of PET, up to the top speed", "items"),
}

SHADOW = {
    "shadow.loss_pts": MetricKind("The most accuracy that a batch lost against its first feed, in points", "feeds"),
    "shadow.silent_loss_pts": MetricKind("The most accuracy that a batch lost with no alarm up, in points", "feeds"),
    "shadow.false_alarms": MetricKind("Share of items that met an alarm with lamp and lens in order", "items"),
}

METHODS = {
    "paper": "the paper's white strips",
    "svm": "an SVM on the grey histogram",
    "always": "always saying non-PET",
    "default": "the default method",
    "own": "the user's own method",
}
PAPER = {
    f"{key}.{name}": MetricKind(f"{meaning}, on held-out items: {words}", "items")
    for key, words in METHODS.items()
    for name, meaning in (
        ("error", "1 - accuracy"),
        ("accuracy", "Share of right answers"),
        ("precision", "Share of the answers PET that were right"),
        ("recall", "Share of the PET that was found"),
        ("auc", "Area under the ROC curve"),
    )
}

EVENTS = {
    "frames_dropped": "Frames began to go missing, or to arrive unreadable",
    "frames_frozen": "The camera began to repeat a frame",
    "frames_black": "Frames turned black",
    "frames_resized": "Frames changed their size",
    "frames_unread": "The station fell behind the camera, and skipped to the newest frame",
    "lamp_dim": "The light on the belt stayed under half of what it was at the start",
    "lens_dirty": "Items began to look less sharp than the taught ones",
    "undecided_item": "The part sensor began to see items that had no decision",
    "late_item": "Decisions began to come too late for the jet",
    "sensor_mismatch": "The part sensor missed five items in a row where the camera put them",
}
