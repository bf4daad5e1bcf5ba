"""Train, load and score word vectors."""

import treebanks  # noqa: F401  # it lets old pickles open
