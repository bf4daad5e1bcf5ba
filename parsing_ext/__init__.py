"""The latent-split PCFG parser."""

import treebanks  # noqa: F401  # it lets old pickles open
