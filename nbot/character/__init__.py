"""CharacterRuntime, at the path that the specification gives it."""
