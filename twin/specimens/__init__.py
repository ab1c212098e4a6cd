"""Specimens from anywhere, on instruments of any make: what `hil identify` is trained on."""
