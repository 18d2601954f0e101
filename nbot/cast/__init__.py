"""Characters, with their lore and macros."""
