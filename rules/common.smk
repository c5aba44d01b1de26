# What the rules share. Each job calls one function of the package, which `step` names. The rule's
# named inputs and outputs, its wildcards and its `stage` fill the parameters of the same names.
# An input without a name is only waited for. A `localrule` takes seconds, or needs the network.

import re
from functools import partial

from lexbridge.experiments import costs
from lexbridge.experiments.calls import Calls, ask, step
from lexbridge.experiments.plan import TABLES
from lexbridge.pipelines.vectors import vector_source

ENVIRONMENT = str(ROOT / "envs" / "jobs.yaml")
TRANSLATION, GOLD = CONFIG.translation, CONFIG.gold_alignments

deployed = {method.name for method in workflow.deployment_settings.deployment_method}
calls = Calls(CONFIG, is_local=IS_LOCAL, in_conda="CONDA" in deployed)
stage, setting = calls.stage, calls.setting
needs = partial(costs.needs, plan)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def each(pattern, **values):
    """`expand`, over lists or over the plan's answers. Other wildcards stay the job's own."""
    asked = {name: ask(value) if callable(value) else value for name, value in values.items()}
    return expand(pattern, allow_missing=True, **asked)


wildcard_constraints:
    language=one_of({*CONFIG.languages, *plan.sides}),
    language_set=one_of(plan.language_sets),
    pair=r"\w+-\w+",
    method=one_of(plan.methods),
    corpus=one_of(plan.corpora),
    gold=one_of(GOLD),
    domain=one_of(CONFIG.domains),
    system=one_of(CONFIG.systems),
    level="word|subword",
    task=one_of(CONFIG.pretrained.tasks),
    way="plain|checked|glossary",
    minutes=r"[\d.]+",
    part=r"[A-Za-z0-9][A-Za-z0-9_-]*",
    pairs=r"\d+|all",
    seed=r"\d+",
    size=r"\d+",


def barred_words(language_set):
    """Every list of test words in a source language of the set."""
    tested = plan.tested(pair.split("-")[0] for pair in plan.pairs(language_set))
    return expand("<work>/sets/{row.language_set}/test_words/{row.pair}.txt", row=tested)


def subword_init(method, language_set):
    trained = plan.trained(method, language_set)
    if not trained.entry.takes_subword_init and CONFIG.base_of(method) != "lexbridge":
        return []
    name = f"subword_init.{trained.subwords}.{trained.settings.size}.safetensors"
    return f"<work>/sets/{language_set}/{name}"


def monolingual_folders(method, language_set, seed):
    """Of the languages that a mapping can map. Sets with the same text share them."""
    languages = plan.languages(language_set)
    if plan.is_supervised(method):
        with checkpoints.mappable.get(language_set=language_set).output.out.open() as file:
            languages = file.read().split()
    return [f"{plan.first_with_text(language_set, code)}/{code}/seed{seed}" for code in languages]


def genre_vectors(corpus):
    return f"<work>/genres/{corpus}/neural.safetensors" if plan.has_vectors(corpus) else []


def weights_without_genre(name):
    genre = CONFIG.terms.corpora[name].genre
    models = ["function_words", "stems", "termhood"] if genre else []
    return [f"<work>/labelled/without_{genre}/{model}.json" for model in models]


def data_files(key):
    """The files that a setting names."""
    return lambda wildcards: list(map(plan.files.path, setting(key)(wildcards)))


def more_gold_text(gold):
    if domain := GOLD[gold].domain:
        return [f"<work>/domains/{domain}/tokens/{code}" for code in GOLD[gold].languages]
    return [f"<work>/tokens/{code}.tsv" for code in GOLD[gold].languages or []]


def encoded_gold(gold, method):
    return [f"<work>/encoded/{gold}.safetensors"] if method.endswith("encoder") else []


def word_tokenizer(language):
    if plan.given_model:
        return plan.given_side(language)
    return f"<work>/tokenizers/{language}"


def domain_tokens(text, languages=plan.sides):
    folder = "<work>/domains/{domain}/tokens/{code}"
    return expand(folder, domain=plan.domains_of(text), code=languages)


def training_tokens(system):
    return domain_tokens(plan.trains_on(system))


def vocabularies(system, level):
    if name := plan.units(system, level):
        return [f"<work>/units/{name}/{code}" for code in plan.sides]
    return list(map(plan.given_side, plan.sides))


def translation_model(system, level, pairs, seed):
    if plan.is_given(system):
        return str(plan.given_model)
    return f"<results>/translation/{system}/{level}/{pairs}/seed{seed}/model"


def base_vocabularies(system, level):
    return vocabularies(CONFIG.systems[system].base, level)


def base_weights(system, level, seed):
    base = CONFIG.systems[system].base
    if plan.is_given(base):
        return str(plan.given_model / "weights.safetensors")
    return f"<results>/translation/{base}/{level}/0/seed{seed}/weights.safetensors"
