"""What the melt station's hardware is."""
