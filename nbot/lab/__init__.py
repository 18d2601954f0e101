"""Scripts, scene tests, and rehearsals over many seeds."""
