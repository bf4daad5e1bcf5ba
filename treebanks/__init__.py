"""Trees, words and corpora: read, normalise, write and score."""

from treebanks.support.old_pickles import allow_old_pickles

allow_old_pickles()
