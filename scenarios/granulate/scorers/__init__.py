"""Pure functions from a granulate recording to metrics and figures, and the experiments that they score."""
