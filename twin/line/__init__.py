"""The compounding line: one stream of material, and the one operator who moves it."""
