"""A story being played: entries in, events out. `turn.py` is the place to start reading."""
