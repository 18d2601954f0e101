"""Other people's files in, and stories out. One module a format."""
