"""What one character knows when it is their turn, and the prompt made from it."""
