"""The catalogue of materials that all stations share."""
