"""fastText (Bojanowski et al., 2017), from gensim: skip-gram over words and their 3- to 6-grams."""

from functools import partial

from gensim.models import FastText

from embeddings.methods.gensim_training import train_with_gensim

train = partial(train_with_gensim, FastText, sg=1, hs=0, negative=5)
