"""The methods by name. Each is a function from a corpus and settings to word vectors."""

# name: (module in this package, function). A module loads only when its method is used.
METHODS = {
    "scode-subword": ("scode_subword", "train"),
    "scode": ("scode", "train"),
    "sgns": ("word2vec", "train_sgns"),
    "sghs": ("word2vec", "train_sghs"),
    "bwns": ("word2vec", "train_bwns"),
    "bwhs": ("word2vec", "train_bwhs"),
    "fasttext": ("word2vec", "train_fasttext"),
    "glove": ("glove", "train"),
    "lexvec": ("lexvec", "train"),
    "cw": ("cw", "train"),
    "rand": ("rand", "train"),
}
# What a method needs beyond the plain install, by its module.
_EXTRAS = {"word2vec": "gensim", "cw": "neural"}


def extra_of(method: str) -> str | None:
    return _EXTRAS.get(METHODS[method][0])
