"""What the melt station does with its instruments."""
