"""Ocean Optics spectrometers with the older USB commands."""
