"""Pure functions from a recording of the granulate station to metrics and figures."""
