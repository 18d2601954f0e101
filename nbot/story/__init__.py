"""The story: its set-up, its state, and the tree of messages and commands that change it."""
