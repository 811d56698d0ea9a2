"""A run from start to finish: its stages, its files, the gate and its record."""
