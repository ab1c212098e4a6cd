"""Naming the polymer in a spectrum from any instrument, with networks that were trained on the twin alone."""
