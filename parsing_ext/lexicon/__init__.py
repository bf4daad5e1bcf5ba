"""How tags and their substates emit words."""
