"""word2vec (Mikolov et al., 2013), from gensim, under the coherence paper's names.

sg is skip-gram and bw bag-of-words; ns is negative sampling and hs the hierarchical softmax.
"""

from functools import partial

from gensim.models import Word2Vec

from embeddings.methods.gensim_training import train_with_gensim

train_sgns = partial(train_with_gensim, Word2Vec, sg=1, hs=0, negative=5)
train_sghs = partial(train_with_gensim, Word2Vec, sg=1, hs=1, negative=0)
train_bwns = partial(train_with_gensim, Word2Vec, sg=0, hs=0, negative=5)
train_bwhs = partial(train_with_gensim, Word2Vec, sg=0, hs=1, negative=0)
