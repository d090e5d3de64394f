"""Steps, recorded or random, and what performs them on a set or on Redis."""
