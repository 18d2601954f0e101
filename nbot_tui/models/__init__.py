"""Dialogs for choosing who speaks for the cast."""
