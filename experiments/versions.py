"""A version of each method, which is part of the cache key of every job that uses it.

Raise a number with any change that alters that method's results. Those jobs, and the jobs that
read what they made, then run again. A method that is not listed has version 1.
"""

VERSIONS = {
    "tokeniser": 3,
    "tree reader": 2,
    "tag reader": 2,
    "vector reader": 3,
    "vocabulary": 1,  # choosing the words of a space, for every embedding method
    "method scode": 2,  # likewise "method glove", and so on
    "method scode-subword": 2,
    "sync-score": 2,
    "word benchmarks": 2,
    "picture": 2,
    "grammar training": 1,  # for every lexicon
    "lexicon counts": 1,
    "lexicon pooled": 2,
    "lexicon featured": 2,
    "lexicon learned": 4,
    "span scorer": 4,
    "encoder": 1,  # a pretrained one, in the span scorer
    "teaching": 1,
    "decoding": 4,
    "oov nearest": 2,
    "benepar": 1,
    "evalb": 1,
}


def versions_of(*methods: str) -> dict[str, int]:
    return {method: VERSIONS.get(method, 1) for method in methods}
