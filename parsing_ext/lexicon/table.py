"""The lexicons by name."""

from collections.abc import Callable

from parsing_ext.lexicon.counts import CountLexicon
from parsing_ext.lexicon.featured import FeaturedLexicon
from parsing_ext.lexicon.learned import LearnedLexicon
from parsing_ext.lexicon.pooled import PooledLexicon
from parsing_ext.lexicon.protocol import LexiconTrainer, Uses
from parsing_ext.settings import Settings
from treebanks.word_vectors import WordVectors

LEXICONS: dict[str, Callable[[Uses, Settings, WordVectors | None], LexiconTrainer]] = {
    "learned": LearnedLexicon,
    "counts": CountLexicon,
    "pooled": PooledLexicon,
    "featured": FeaturedLexicon,
}
