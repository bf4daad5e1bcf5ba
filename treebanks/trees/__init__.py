"""Trees in memory: their forms, and cleaning them."""
