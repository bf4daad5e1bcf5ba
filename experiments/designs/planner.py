"""Building the jobs that a spec's data, spaces and parsers need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from embeddings.files.extras import extras_path
from embeddings.measures.tag_sets import choose_tag_set
from embeddings.methods.registry import extra_of
from experiments.designs.overlap import HeldOut
from experiments.running.jobs import Job, Run
from experiments.spec.loading import Spec
from experiments.spec.schema import FULL, BeneparTable
from experiments.spec.sources import Source, Sources
from experiments.spec.sweeps import Condition, Space, label_spaces
from experiments.versions import versions_of
from parsing_ext.lexicon.trainers.registry import settings_in_use, vector_use, without_vectors
from parsing_ext.settings import Settings
from treebanks.support.errors import SynparseError, within

MAX_RUNS = 20_000
_PENN_SECTIONS = {"train": "02-21", "dev": "22", "test": "23"}


@dataclass(frozen=True)
class Trial:
    """The trees that a parser learns from, and those that it is scored on."""

    train: str
    size: int | str
    sample: str
    seed: int
    test: str
    split: str
    sentences: int | None

    @property
    def labels(self) -> dict[str, Any]:
        names = ("size", "sample", "seed", "split")
        return {"treebank": self.train, "scored_on": self.test} | {n: vars(self)[n] for n in names}

    @property
    def title(self) -> str:
        return f"{self.train} {self.size} {self.sample}, seed {self.seed}"


@dataclass(frozen=True)
class Vectors:
    """A space as a job uses it."""

    job: Job
    shared: Job | None = None  # the vocabulary that it is cut to
    subwords: bool = False

    @property
    def inputs(self) -> dict[str, Job]:
        return {"space": self.job} | ({"shared": self.shared} if self.shared else {})


@dataclass(frozen=True)
class Tags:
    job: Job
    settings: dict[str, Any]
    files: dict[str, Source]


class Planner:
    def __init__(self, spec: Spec, sources: Sources) -> None:
        self.spec, self.sources = spec, sources
        self._runs = 0
        self.later = 0  # runs that only earlier results can choose
        self.held_out: dict[tuple[str, str], HeldOut] = {}  # by the keys of the two splits
        self._splits, self._corpora = cache(self._split), cache(self._corpus)
        self.space = cache(self._space)

    def restart(self) -> None:
        self._runs = self.later = 0

    def run(self, job: Job, labels: dict[str, Any], vectors: Vectors | None = None) -> Run:
        self._runs += 1
        self.postpone(0)
        if vectors is None:
            return Run(job, labels)
        return Run(job, labels | {"shared_vocabulary": bool(vectors.shared)}, vectors.job)

    def postpone(self, runs: int) -> None:
        self.later += runs
        if self._runs + self.later > MAX_RUNS:
            raise SynparseError(f"a study may have {MAX_RUNS:,} runs; divide it into several")

    def split(self, treebank: str, split: str) -> Job:
        with within(f"treebanks.{treebank}"):
            return self._splits(treebank, split)

    def _split(self, treebank: str, split: str) -> Job:
        table, sections = self.spec.treebanks[treebank], None
        if names := getattr(table, split):
            source = self.sources.named(names)
        elif table.source is None:
            raise SynparseError(f"{split} is needed; name its files")
        elif (folder := self.sources.locate(table.source)) is None:
            source = self.sources.named([f"{table.source}/{split}.mrg"])
        elif own := sorted(folder.glob(f"{split}.*")):
            source = self.sources.at(own[:1])
        elif any(folder.rglob("[wW][sS][jJ]_*")):
            source, sections = self.sources.at([folder]), _PENN_SECTIONS[split]
        else:
            raise SynparseError(f"{folder} holds neither {split}.mrg nor Penn Treebank sections")
        settings = {
            "encoding": table.encoding,
            "sections": sections,
            "clean_masc": table.clean_masc,
        }
        versions, title = versions_of("tree reader"), f"trees {treebank} {split}"
        return Job("data.read_split", title, versions, settings, files={"trees": source})

    def _corpus(self, name: str) -> Job:
        table = self.spec.corpora[name]
        inputs = {"like": self.split(table.tokens_like, "train")} if table.tokens_like else {}
        with within(f"corpora.{name}"):
            files = {"text": self.sources.named(table.text)}
        settings = table.model_dump(include={"input", "limit", "encoding"})
        versions = versions_of("tokeniser")
        return Job("data.tokenise_corpus", f"tokens {name}", versions, settings, inputs, files)

    def _space(self, space: Space) -> Job:
        if space.path is not None:
            source = self.sources.named([space.path])
            if source.paths and (extras := extras_path(source.paths[0])).is_file():
                source = self.sources.at([*source.paths, extras])
            versions, settings = versions_of("vector reader"), {"encoding": space.encoding}
            title = f"space {space.name}"
            return Job("spaces.load_space", title, versions, settings, files={"vectors": source})
        options = space.options
        shape = "w{window} d{dim} min{min_count}".format_map(options)
        return Job(
            "spaces.train_space",
            f"space {space.name} {shape} of {space.corpus}",
            versions_of("vocabulary", f"method {space.name}"),
            options,
            {"corpus": self._corpora(str(space.corpus))},
            extra=extra_of(space.name),
        )

    def comparable(self, spaces: Sequence[Space]) -> dict[Space, Vectors]:
        """The spaces on one vocabulary. If they have one anyway, each job stands alone."""
        jobs = {space: self.space(space) for space in spaces}
        shared = None
        if len({vocabulary_of(space) for space in spaces}) > 1:
            inputs = dict(sorted({job.key: job for job in jobs.values()}.items()))
            versions = versions_of("vector reader")
            shared = Job("spaces.share_vocabulary", "shared vocabulary", versions, inputs=inputs)
        return {space: Vectors(job, shared) for space, job in jobs.items()}

    def corpus_tags(self, names: Sequence[str], encoding: str, tag_set: str | None) -> Tags:
        files, settings = {"tagged": self.sources.named(names)}, {"encoding": encoding}
        versions = versions_of("tag reader", "tree reader")
        return self._tags(Job("data.read_tags", "tags", versions, settings, files=files), tag_set)

    def training_tags(self, treebank: str) -> Tags:
        inputs, versions = {"train": self.split(treebank, "train")}, versions_of("tag reader")
        job = Job("data.read_tags", f"tags {treebank}", versions, inputs=inputs)
        return self._tags(job, self.spec.treebanks[treebank].tag_set)

    def _tags(self, job: Job, tag_set: str | None) -> Tags:
        if tag_set is not None and Path(tag_set).suffix:
            return Tags(job, {"tag_set": None}, {"tag_set": self.sources.named([tag_set])})
        if tag_set is not None:  # each built-in set knows one of these nouns
            choose_tag_set(tag_set, dict.fromkeys(["NN", "NN1", "NOUN", "NC"], 1))
        return Tags(job, {"tag_set": tag_set}, {})

    def coherence(self, vectors: Vectors, tags: Tags, sizes: list[int], **band: Any) -> Job:
        return Job(
            "measures.score_band" if band else "measures.score_coherence",
            f"sync-score of {vectors.job.title}",
            versions_of("sync-score"),
            tags.settings | {"neighbours": sizes} | band,
            vectors.inputs | {"tags": tags.job},
            tags.files,
        )

    def benchmarks(self, vectors: Vectors, folder: str) -> Job:
        source = self.sources.named([folder])
        if source.paths and not source.paths[0].is_dir():
            raise SynparseError(f"benchmarks: {source.paths[0]} is not a folder")
        title, versions = f"benchmarks of {vectors.job.title}", versions_of("word benchmarks")
        files = {"benchmarks": source}
        return Job("measures.score_benchmarks", title, versions, {}, vectors.inputs, files)

    def picture(self, spaces: Sequence[Space], tags: Tags) -> Job:
        inputs = {f"space {number}": self.space(space) for number, space in enumerate(spaces)}
        settings = tags.settings | {"names": list(label_spaces(spaces).values())}
        inputs["tags"], versions = tags.job, versions_of("picture")
        return Job("measures.draw_picture", "picture", versions, settings, inputs, tags.files)

    def parse(
        self, parser: Condition, vectors: Vectors | None, trial: Trial, *, keep_model: bool = False
    ) -> Job:
        """Scoring our parser. Runs that differ only after training share one model.

        A model that holds its vectors is large, so it is kept only with `keep_model`.
        """
        settings = parser.settings
        title = f"{settings.lexicon}, oov {settings.oov}{_aids(parser, vectors)}; {trial.title}"
        used = ["decoding", "evalb", f"oov {settings.oov}"]
        scoring = self._scoring("parsers.score", title, versions_of(*used), trial)
        trained = replace(settings, oov="signature")
        holds_vectors = vector_use(trained) in ("optional", "needed")
        if vectors and holds_vectors and not keep_model:
            training = self._training(parser, vectors, trial)
            return replace(
                scoring,
                task="parsers.train_and_score",
                versions=training.versions | scoring.versions,
                settings=training.settings | scoring.settings,
                inputs=training.inputs | scoring.inputs,
                files=training.files,
                extra=training.extra,
                package=training.package,
            )
        model = self._training(replace(parser, settings=trained), vectors, trial)
        job = replace(scoring, inputs={"model": model} | scoring.inputs, extra=model.extra)
        return _with_vectors(job, vectors if settings.oov == "nearest" else None)

    def _training(self, parser: Condition, vectors: Vectors | None, trial: Trial) -> Job:
        self._keep_apart(trial)
        settings, options = parser.settings, options_of(parser.settings)
        vectors = None if vector_use(settings) == "none" else vectors
        lexicons = {
            settings.lexicon,
            without_vectors(settings).lexicon,
        }  # and any that it builds on
        used = [f"lexicon {name}" for name in sorted(lexicons)]
        if settings.span_scorer:
            used.append("span scorer")
        if (encoder := options.pop("encoder", None)) is not None:
            used.append("encoder")
        beta = f" beta {settings.beta:g}" if "beta" in options else ""
        job = Job(
            "parsers.train",
            f"train {settings.lexicon}{beta}{_aids(parser, vectors)}; {trial.title}",
            versions_of("grammar training", *used),
            _sampling(trial) | {"parser": options},
            {"train": self.split(trial.train, "train")},
            extra="neural" if settings.span_scorer else None,
        )
        if encoder is not None:
            job = replace(self._with_encoder(job, encoder), package="transformers")
        return _with_vectors(self._with_teacher(job, parser, vectors, trial), vectors)

    def _with_encoder(self, job: Job, name: str) -> Job:
        """A folder enters the key by its content, and a model of the hub by its name."""
        if name.startswith((".", "/", "~")) or self.sources.beside_spec(name).is_dir():
            return replace(job, files={"encoder": self.sources.named([name])})
        return replace(job, settings=job.settings | {"encoder": name})

    def _with_teacher(
        self, job: Job, student: Condition, vectors: Vectors | None, trial: Trial
    ) -> Job:
        if (teacher := student.teacher) is None:
            return job
        if vectors is not None and not teacher.table.subwords:
            vectors = replace(vectors, subwords=False)
        model, text = (
            self._training(teacher, vectors, trial),
            self._corpora(str(student.table.text)),
        )
        # The teacher parses in this job.
        versions = versions_of("teaching", "decoding", f"oov {teacher.settings.oov}")
        return replace(
            job,
            versions=job.versions | versions,
            settings=job.settings | {"text_limit": student.table.text_limit},
            inputs=job.inputs | {"teacher": model, "text": text},
        )

    def _keep_apart(self, trial: Trial) -> None:
        train, gold = self.split(trial.train, "train"), self.split(trial.test, trial.split)
        first = int(trial.size) if trial.size != FULL and trial.sample == "first" else None
        if earlier := self.held_out.get((train.key, gold.key)):
            first = first and earlier.first and max(first, earlier.first)
        self.held_out[train.key, gold.key] = HeldOut(train, gold, first)

    def _scoring(self, task: str, title: str, versions: dict[str, int], trial: Trial) -> Job:
        settings = {"sentences": trial.sentences, "spmrl": self.spec.treebanks[trial.test].spmrl}
        inputs = {"gold": self.split(trial.test, trial.split)}
        return Job(task, f"score {title}; {trial.test} {trial.split}", versions, settings, inputs)

    def benepar(self, table: BeneparTable, trial: Trial) -> Job:
        title, versions = f"benepar; {trial.title}", versions_of("benepar", "evalb")
        job = replace(self._scoring("benepar.score", title, versions, trial), extra="benepar")
        if table.model is not None:
            return replace(job, files={"model": self.sources.named([table.model])})
        self._keep_apart(trial)
        model = Job(
            "benepar.train",
            f"train {title}",
            versions_of("benepar"),
            _sampling(trial) | table.model_dump(exclude={"model", "encoder"}),
            {"train": self.split(trial.train, "train")},
            extra="benepar",
        )
        model = self._with_encoder(model, str(table.encoder))
        return replace(job, inputs={"model": model} | job.inputs)


def vocabulary_of(space: Space) -> tuple[Any, ...]:
    """Equal for spaces that are sure to have the same words."""
    return space.path, space.corpus, *map(space.options.get, ("min_count", "paper_preparation"))


def options_of(settings: Settings) -> dict[str, Any]:
    """The settings that a parser reads, less the seed, which is the trial's."""
    unread = ("encoder", "encoder_layers", "tune_encoder") if settings.encoder is None else ()
    return {k: v for k, v in settings_in_use(settings).items() if k not in ("seed", *unread)}


def _aids(parser: Condition, vectors: Vectors | None) -> str:
    """The part of a title that names what a parser has besides its trees."""
    teacher = f"teacher {parser.teacher.name}" if parser.teacher else None
    aids = [vectors.job.title if vectors else None, parser.settings.encoder, teacher]
    return f" with {' and '.join(filter(None, aids))}" if any(aids) else ""


def _sampling(trial: Trial) -> dict[str, Any]:
    size = None if trial.size == FULL else trial.size
    return {"size": size, "sample": trial.sample, "seed": trial.seed}


def _with_vectors(job: Job, vectors: Vectors | None) -> Job:
    if vectors is None:
        return job
    settings = job.settings | {"subwords": vectors.subwords}
    return replace(job, settings=settings, inputs=job.inputs | vectors.inputs)
