"""The tables of a spec. A `Many` field takes one value or a list."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from embeddings.measures.sync_score import NEIGHBOURS, PAPER_BANDS
from parsing_ext.settings import MAX_TAUGHT, TAUGHT_SENTENCES
from treebanks.support.defaults import SEED
from treebanks.support.files import DEFAULT_ENCODING

FULL = "full"


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):  # a repeated seed would pass for a replicate
        raise ValueError("a value is repeated")
    return values


def _size(value: Any) -> Any:
    if value != FULL and not (type(value) is int and value > 0):
        raise ValueError(f'a size is a number of trees or "{FULL}", not {value!r}')
    return value


Item = TypeVar("Item")
Many = Annotated[
    list[Item], Field(min_length=1), BeforeValidator(listed), AfterValidator(_distinct)
]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Size = Annotated[int | str, BeforeValidator(_size)]


class StrictTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class CorpusTable(StrictTable):
    text: Many[str]
    input: Literal["text", "tokens", "bnc"] = "text"
    tokens_like: str | None = None
    limit: Count | None = None
    tags: Many[str] | None = None
    tag_set: str | None = None
    encoding: str = DEFAULT_ENCODING


class TreebankTable(StrictTable):
    source: str | None = None
    train: Many[str] | None = None
    dev: Many[str] | None = None
    test: Many[str] | None = None
    clean_masc: bool = False
    spmrl: bool = False
    tag_set: str | None = None
    encoding: str = DEFAULT_ENCODING


class SpacesTable(StrictTable):
    """Other keys are options of `synparse embed`."""

    model_config = ConfigDict(extra="allow")

    corpus: Many[str] | None = None
    path: Many[str] | None = None
    family: str | None = None
    encoding: str = DEFAULT_ENCODING


class BeneparTable(StrictTable):
    encoder: str | None = None
    model: str | None = None
    epochs: Count = 25
    batch: Count = 8
    encoder_rate: Annotated[float, Field(gt=0, lt=1)] = 5e-5
    rate: Annotated[float, Field(gt=0, lt=1)] = 5e-4


class ParserTable(StrictTable):
    """Other keys are options of `synparse train`."""

    model_config = ConfigDict(extra="allow")

    spaces: Many[str] | None = None
    subwords: bool = True
    sizes: Many[Size] | None = None
    seeds: Many[Seed] | None = None
    benepar: BeneparTable | None = None
    teacher: str | None = None
    text: str | None = None
    text_limit: Annotated[int, Field(ge=1, le=MAX_TAUGHT)] = TAUGHT_SENTENCES


class ExperimentTable(StrictTable):
    name: Annotated[str, Field(pattern="^[a-z0-9][a-z0-9-]{0,39}$")] | None = None
    title: str | None = None


class CoherenceTable(ExperimentTable):
    spaces: Many[str]
    tags: Many[str] | None = None
    tag_set: str | None = None


class WindowTable(CoherenceTable):
    kind: Literal["window"]
    neighbours: Count = NEIGHBOURS
    benchmarks: str | None = None


class ModelsTable(CoherenceTable):
    kind: Literal["models"]
    neighbours: Count = NEIGHBOURS


class FrequencyTable(CoherenceTable):
    kind: Literal["frequency"]
    neighbours: Count = NEIGHBOURS
    bands: Many[Count] = list(PAPER_BANDS)


class CategoriesTable(CoherenceTable):
    kind: Literal["categories"]
    neighbours: Many[Count] = [50, *range(100, 1001, 100)]


class PictureTable(CoherenceTable):
    kind: Literal["picture"]


class TrainingTable(ExperimentTable):
    treebank: Many[str]
    parsers: Many[str]
    corpus: str | None = None
    sizes: Many[Size] = [300, 3000, FULL]
    seeds: Many[Seed] = [SEED, SEED + 1, SEED + 2]
    full_seeds: Many[Seed] = [SEED]
    sentences: Count | None = None


class TransferTable(StrictTable):
    test: str
    train: str | None = None
    corpus: str | None = None


class ParsingTable(TrainingTable):
    kind: Literal["parsing"]
    baseline: str
    dev_sentences: Count | None = None
    beside: Many[str] | None = None
    transfers: dict[str, TransferTable] = {}


class LinkTable(TrainingTable):
    kind: Literal["link"]
    spaces: Many[str]
    samples: Many[Literal["first", "random"]] = ["first", "random"]
    first_seeds: Many[Seed] | None = None
    split: Literal["dev", "test"] = "test"
    full_spaces: Annotated[int, Field(ge=2)] | None = None
    neighbours: Count = NEIGHBOURS
    benchmarks: str | None = None


Experiment = (
    WindowTable
    | ModelsTable
    | FrequencyTable
    | CategoriesTable
    | PictureTable
    | ParsingTable
    | LinkTable
)


class SpecTable(StrictTable):
    title: str | None = None
    corpora: dict[str, CorpusTable] = {}
    treebanks: dict[str, TreebankTable] = {}
    spaces: dict[str, SpacesTable] = {}
    parsers: dict[str, ParserTable] = {}
    experiments: Annotated[
        list[Annotated[Experiment, Field(discriminator="kind")]], Field(min_length=1)
    ]
