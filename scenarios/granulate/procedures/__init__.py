"""What the granulate station does. The same code runs on every bench."""
