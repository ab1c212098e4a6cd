"""What can be done with a run once it is recorded."""

WINDOW_S = 30.0
"""The answers in this time are averaged for a grab sample."""
