"""The lexicons by name: each one's own options, and what it does with word vectors."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from parsing_ext.settings import Settings
from treebanks.support.errors import SynparseError

if TYPE_CHECKING:
    from parsing_ext.lexicon.trainers.protocol import LexiconTrainer

# "training": it needs vectors to learn, and its model then does without them.
VectorUse = Literal["none", "optional", "training", "needed"]


class LexiconKind(NamedTuple):
    trainer: str  # module:class in this folder, which loads only when it is used
    vectors: Callable[[Settings], VectorUse]
    options: tuple[str, ...] = ()  # the settings that only it reads
    without_vectors: Callable[[Settings], Settings] = lambda settings: settings
    ensemble: bool = False  # by default. It shares statistics, and so affords a split more


def _featured_use(settings: Settings) -> VectorUse:
    if not settings.features:
        return "optional"
    return "needed" if "embedding" in settings.features else "none"


def _no_embedding(settings: Settings) -> Settings:
    features = [name for name in settings.features or () if name != "embedding"]
    return replace(settings, features=features or ["identity"])


LEXICONS = {
    "learned": LexiconKind("learned:LearnedLexicon", lambda _: "optional", ensemble=True),
    "counts": LexiconKind("counts:CountLexicon", lambda _: "none"),
    "pooled": LexiconKind(
        "pooled:PooledLexicon",
        lambda _: "training",
        ("beta", "neighbours", "uncapped"),
        lambda settings: replace(settings, lexicon="counts"),
    ),
    "featured": LexiconKind(
        "featured:FeaturedLexicon", _featured_use, ("features", "buckets"), _no_embedding
    ),
}


def kind_of(settings: Settings) -> LexiconKind:
    if settings.lexicon not in LEXICONS:
        choices = ", ".join(LEXICONS)
        raise SynparseError(f"`lexicon` must be one of {choices}, not {settings.lexicon!r}")
    return LEXICONS[settings.lexicon]


def load_trainer(settings: Settings) -> Callable[..., "LexiconTrainer"]:
    return resolve_name(f"{__package__}.{kind_of(settings).trainer}")


def settings_in_use(settings: Settings) -> dict[str, Any]:
    """All but the other lexicons' options."""
    unused = {name for kind in LEXICONS.values() for name in kind.options}
    unused -= set(kind_of(settings).options)
    return {name: value for name, value in asdict(settings).items() if name not in unused}


def vector_use(settings: Settings) -> VectorUse:
    """That of the whole parser."""
    use = kind_of(settings).vectors(settings)
    if settings.oov == "nearest" or (settings.span_scorer and use == "training"):
        return "needed"
    return "optional" if settings.span_scorer and use == "none" else use


def check_vectors(settings: Settings, has_vectors: bool, name: str) -> None:
    """Refuse vectors, which the user gives as `name`, that are missing or would go unused."""
    use, lexicon = vector_use(settings), f"`lexicon={settings.lexicon!r}`"
    if not has_vectors and use in ("training", "needed"):
        user = "`oov='nearest'`" if settings.oov == "nearest" else lexicon
        raise SynparseError(f"{user} needs `{name}` with these settings")
    if has_vectors and use == "none":
        raise SynparseError(f"{lexicon} uses `{name}` only with `oov='nearest'`")


def without_vectors(settings: Settings) -> Settings:
    """The same parser, less only what the vectors add."""
    return kind_of(settings).without_vectors(replace(settings, oov="signature"))
