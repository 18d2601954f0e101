"""Reading what was said: time context, relation changes, memories and corrections."""
