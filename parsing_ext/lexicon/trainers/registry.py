"""The lexicons by name, and what each does with word vectors."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from parsing_ext.settings import Settings
from treebanks.support.errors import SynparseError

if TYPE_CHECKING:
    from parsing_ext.lexicon.trainers.protocol import LexiconTrainer

# "training": it needs vectors to learn, and its model then does without them.
VectorUse = Literal["none", "optional", "training", "needed"]

# name: (module in this package, class, use of vectors). A module loads only when it is used.
LEXICONS: dict[str, tuple[str, str, VectorUse]] = {
    "learned": ("learned", "LearnedLexicon", "optional"),
    "counts": ("counts", "CountLexicon", "none"),
    "pooled": ("pooled", "PooledLexicon", "training"),
    "featured": ("featured", "FeaturedLexicon", "optional"),
}


def load_lexicon(name: str) -> Callable[..., "LexiconTrainer"]:
    module, trainer, _ = LEXICONS[name]
    return getattr(import_module(f"parsing_ext.lexicon.trainers.{module}"), trainer)


def vector_use(settings: Settings) -> VectorUse:
    """That of the lexicon alone. An unknown lexicon is refused."""
    if settings.lexicon not in LEXICONS:
        choices = ", ".join(LEXICONS)
        raise SynparseError(f"`lexicon` must be one of {choices}, not {settings.lexicon!r}")
    if settings.lexicon == "featured" and settings.features:
        return "needed" if "embedding" in settings.features else "none"
    return LEXICONS[settings.lexicon][2]
