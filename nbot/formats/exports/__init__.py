"""Writing the current branch out. Every writer streams, and keeps text as text."""
