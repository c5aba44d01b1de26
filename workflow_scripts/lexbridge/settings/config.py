"""The whole config, and the groups that describe the experiments and their data."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    ConfigDict,
    Field,
    SerializeAsAny,
    TypeAdapter,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from lexbridge.settings.base import (
    Code,
    Count,
    DataPath,
    Distinct,
    EvenCount,
    Flag,
    Name,
    Named,
    Natural,
    NonNegative,
    OneOrMore,
    OrNull,
    PairCode,
    Positive,
    Seed,
    Settings,
    Several,
    Text,
    Two,
    matching,
    over,
)
from lexbridge.settings.corpus import (
    Evaluation,
    Language,
    LanguageDefaults,
    LanguageSet,
    Splitting,
    VocabularySettings,
)
from lexbridge.settings.methods import (
    AlignerSettings,
    Compute,
    FastTextSettings,
    LexbridgeSettings,
    MappingSettings,
    MethodSettings,
    OwnMethod,
)
from lexbridge.settings.translation import (
    Domain,
    Figure3,
    PretrainedTable,
    System,
    SystemTable,
    Table3,
    Table4,
    Translation,
)

Url = Annotated[Text, matching(r"https?://.*", "an http or https URL")]
Checksum = Annotated[
    Text,
    matching(
        r"sha256:[0-9a-f]{64}|git:[0-9a-f]{40}",
        "sha256: or git: followed by a hash in lower-case hex",
    ),
]


class Table2(Settings):
    sets: OneOrMore[Name]


class Table1(Table2):
    methods: OneOrMore[Name]


class Curve(Table1):
    verses: OneOrMore[Count]


class Variant(Settings):
    """Its further keys override the settings of its base method."""

    model_config = ConfigDict(extra="allow")

    base: Name
    ablation: Flag = False


class Fitting(Settings):
    """How a scorer's weights are fitted."""

    epochs: Count
    learning_rate: Positive
    weight_decay: NonNegative


class RankerFitting(Fitting):
    hidden: EvenCount


class RankerSettings(Settings):
    weights: DataPath | None
    fitting: RankerFitting


class PairedCorpus(Settings):
    pair: PairCode

    @property
    def languages(self) -> list[str]:
        return self.pair.split("-")

    @model_validator(mode="after")
    def _check_pair(self) -> Self:
        if len(set(self.languages)) < 2:
            raise ValueError("`pair` needs two different languages.")
        return self


class GenreCorpus(PairedCorpus):
    """A corpus that the ranker is fitted or judged on."""

    genre: Name
    text: DataPath | dict[Code, DataPath]
    archive: DataPath | None = None
    sentences: OrNull[Count] = None
    samples: Distinct[Count] = []

    @property
    def files(self) -> list[str]:
        """One with both languages, or one for each, in the pair's order."""
        return [self.archive] if self.archive else self._paths

    @property
    def members(self) -> list[str]:
        return self._paths if self.archive else []

    @property
    def _paths(self) -> list[str]:
        text = self.text
        return [text] if isinstance(text, str) else [text[code] for code in self.languages]

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if isinstance(self.text, dict) and set(self.text) != set(self.languages):
            raise ValueError(f"`text` needs a file for each language of {self.pair}, and no other.")
        return self


class FittingCorpus(GenreCorpus):
    dictionary: DataPath | None = None
    vectors: Flag = False


class Genres(Settings):
    corpora: Named[Name, GenreCorpus]
    for_fitting: Named[Name, FittingCorpus]
    eflomal_prefixes: OneOrMore[Count]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if twice := set(self.corpora) & set(self.for_fitting):
            raise ValueError(f"`{min(twice)}` is in both `corpora` and `for_fitting`.")
        if "mean" in self.corpora:
            raise ValueError("the last rows are called `mean`. Give the corpus another name.")
        return self


class ArchivedText(Settings):
    archive: DataPath
    member: str


class LabelledText(Settings):
    everyday_english: ArchivedText
    corpora: Named[Name, GenreCorpus]
    fitting: Fitting


class TermCorpus(PairedCorpus):
    """A corpus, with the glossaries that its terms are scored on."""

    text: OneOrMore[DataPath]
    glossaries: OneOrMore[DataPath]
    genre: OrNull[Name] = None

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if len(self.text) > 2:
            raise ValueError("`text` is one file with both languages, or a file for each.")
        return self


class TermTable(Settings):
    first: Count
    corpora: Named[Name, TermCorpus]


class SentenceSet(PairedCorpus):
    """Documents whose sentences' partners are known."""

    documents: OneOrMore[list[DataPath]]
    spoilt: OrNull[Annotated[float, Field(ge=0, le=1)]] = None
    published: dict[Name, float] = {}

    @property
    def files(self) -> list[str]:
        return [name for document in self.documents for name in document]

    @model_validator(mode="after")
    def _check_documents(self) -> Self:
        if self.spoilt is None and any(len(document) != 3 for document in self.documents):
            raise ValueError("Each of `documents` is a source, a target and their gold beads.")
        if self.spoilt is not None and list(map(len, self.documents)) != [2]:
            raise ValueError("With `spoilt`, `documents` is one pair of parallel files.")
        return self


class LinkClassifierSettings(Settings):
    helfi: Named[Name, Two[DataPath]]
    fitting: Fitting


class GoldAlignmentDefaults(Settings):
    first_index: Annotated[Natural, Field(le=1)]
    dev: Count
    pairs: OrNull[Count]
    fitted: Flag


class GoldAlignment(GoldAlignmentDefaults):
    """Gold word links, which aligners are scored on."""

    text: DataPath | None = None
    links: DataPath | None = None
    tables: DataPath | None = None
    languages: Two[Code] | None = None
    domain: Name | None = None

    @property
    def files(self) -> list[str]:
        if self.tables:
            return [f"{self.tables}/{part}.tsv" for part in ("dev", "test", "train")]
        return [path for path in (self.text, self.links) if path]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.domain and not self.languages:
            raise ValueError("`domain` needs `languages`.")
        given = bool(self.text), bool(self.links), bool(self.tables)
        if given not in ((True, True, False), (False, False, True)):
            raise ValueError("give both `text` and `links`, or else `tables`.")
        return self


class Download(Settings):
    urls: Several[Url] = []
    checksum: Checksum | None = None
    note: Text = ""


class DataSource(Settings):
    credit: Text
    licence: Text
    commercial: Flag  # whether weights that anyone may use can be fitted on it


def source_of(name: str, sources: Mapping[str, DataSource]) -> DataSource | None:
    """The longest entry with which a file's name below the data folder begins."""
    starts = [start for start in sources if name.startswith(start)]
    return sources[max(starts, key=len)] if starts else None


class Config(Settings):
    """Its validation context gives the settings class of each method, by name."""

    results_dir: DataPath
    data_dir: DataPath
    synthetic_verses: OrNull[Annotated[Count, Field(ge=100)]]
    targets: OneOrMore[DataPath]
    data_seed: Seed
    seeds: OneOrMore[Seed]
    compute: Compute

    table1: Table1
    table2: Table2
    curve: Curve
    language_sets: Named[Name, LanguageSet]
    language_defaults: LanguageDefaults
    languages: Annotated[Named[Code, Language], over("language_defaults")]
    dictionaries: Named[PairCode, DataPath]
    split: Splitting
    vocabulary: VocabularySettings
    evaluation: Evaluation
    methods: dict[str, SerializeAsAny[MethodSettings]]
    variants: Named[Name, Variant]
    mapping: MappingSettings
    fasttext: FastTextSettings

    ranker: RankerSettings
    genres: Genres
    labels: LabelledText
    terms: TermTable
    sentence_alignment: Named[Name, SentenceSet]

    aligner: AlignerSettings
    alignment_encoder: OrNull[str]
    link_classifier: LinkClassifierSettings
    gold_alignment_defaults: GoldAlignmentDefaults
    gold_alignments: Annotated[Named[Name, GoldAlignment], over("gold_alignment_defaults")]

    table3: Table3
    table4: Table4
    figure3: Figure3
    projections: SystemTable
    spaces: SystemTable
    pretrained: PretrainedTable
    domains: Named[Name, Domain]
    translation: Translation
    system_defaults: System
    systems: Annotated[Named[Name, System], over("system_defaults")]

    downloads: dict[DataPath, Download | None]
    sources: Named[DataPath, DataSource]
    extra: Any

    @field_validator("methods", mode="before")
    @classmethod
    def _by_their_own_classes(cls, methods: Any, info: ValidationInfo) -> Any:
        classes: dict[str, type[MethodSettings]] = dict(info.context or {})
        for name, entry in methods.items() if isinstance(methods, Mapping) else ():
            if name not in classes and isinstance(entry, Mapping) and {"kind", "code"} & set(entry):
                TypeAdapter(Name).validate_python(name)
                classes[name] = OwnMethod.class_of(entry.get("kind"))
        return dict(_group_of(*classes.items()).model_validate(methods))

    def dictionary(self, pair: str) -> str:
        """MUSE's, unless `dictionaries` names another."""
        return self.dictionaries.get(pair, f"muse/{pair}.txt")

    def base_of(self, method: str) -> str:
        """The method that a variant changes. A method is its own base."""
        return self.variants[method].base if method in self.variants else method

    def method(self, name: str) -> MethodSettings:
        """The whole settings of a method or a variant."""
        overrides = self.variants[name].model_extra if name in self.variants else None
        return self.methods[self.base_of(name)].changed(**overrides or {})

    def inner_model(self, method: str, language_set: str) -> MethodSettings | None:
        """The encoder-decoder inside a `lexbridge` method, unless it goes without."""
        outer = self.method(method).for_set(language_set)
        if not isinstance(outer, LexbridgeSettings) or not outer.epochs:
            return None
        return self.methods["encoder_decoder"].changed(
            size=outer.size,
            hidden=outer.size,
            start="copying",
            epochs=outer.epochs,
            epoch_factors={},
        )


@functools.cache
def _group_of(*members: tuple[str, type[Settings]]) -> type[Settings]:
    fields: dict[str, Any] = {name: (group, ...) for name, group in members}
    return create_model("Group", __base__=Settings, **fields)
