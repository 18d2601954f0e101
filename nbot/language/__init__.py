"""Words in and out: text, names, phrases, durations and error messages."""
