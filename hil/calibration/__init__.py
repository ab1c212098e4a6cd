"""Fitting the twin's instrument parameters to measurements."""
