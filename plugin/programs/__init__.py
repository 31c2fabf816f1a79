"""Programs that omh runs inside Hermes's Python. `start.py` starts each by its name."""
