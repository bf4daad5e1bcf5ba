"""Symbols, rules and their latent substates."""
