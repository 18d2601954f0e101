"""What a model is sent: blocks of text, fitted into a budget."""
