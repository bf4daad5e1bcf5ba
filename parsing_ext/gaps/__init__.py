"""The gap network: a second opinion on where binary rules divide."""
