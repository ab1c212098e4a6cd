"""Pure functions from a conveyor recording to metrics and figures, and the experiments that they score."""
