"""What a character remembers of the lines that have left the prompt."""
