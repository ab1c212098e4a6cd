"""The melt station's scenario sections, procedures and scorers."""
