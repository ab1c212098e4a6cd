"""Materials, physics, the SimPy plant, virtual instruments and their emulators."""
