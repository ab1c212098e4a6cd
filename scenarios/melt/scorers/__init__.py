"""Pure functions from a melt recording to metrics and figures, and the experiments that they score."""
