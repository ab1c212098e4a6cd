"""The melt station's estimators and change detectors."""
