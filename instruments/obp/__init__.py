"""Ocean Binary Protocol spectrometers."""
