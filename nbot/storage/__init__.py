"""Where a story is kept: a SQLite file, or memory."""
