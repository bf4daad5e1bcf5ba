"""Jobs, their cache, and the processes that work on them."""
