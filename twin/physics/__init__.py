"""Physics as pure functions."""
