"""Virtual instruments."""
