"""Learning from a treebank to restore its annotation."""
