"""The container that models and checkpoints are kept in."""
