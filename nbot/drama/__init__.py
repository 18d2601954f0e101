"""What characters know and want, and what each of them does about it."""
