"""Which runs each kind of experiment needs."""
