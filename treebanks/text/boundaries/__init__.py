"""Word boundaries that a treebank has and its text does not show."""
