"""The span scorer: a network's second opinion on each bracket."""
