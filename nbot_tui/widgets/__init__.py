"""The parts of the main screen. None holds any of the turn's logic."""
