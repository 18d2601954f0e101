"""Dialogs that each show one side of the story, such as its relations or branches."""
