"""Pure functions from a DMA recording to metrics and figures, and the experiments that they score."""
