"""What comes from outside: files and folders, the limits on them, and their validation."""
