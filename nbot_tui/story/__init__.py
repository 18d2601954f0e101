"""The main screen and its parts. None holds any of the turn's logic."""
