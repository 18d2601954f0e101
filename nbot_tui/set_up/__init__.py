"""Dialogs for starting, opening and setting up stories."""
