# From each language's file to a prepared corpus for each language set.

from lexbridge.corpus.tokenizers import LEARN_A_MODEL
from lexbridge.formats.registry import files_in


def translations_of(code):
    """The languages whose sentences a tokenizer learns from, beside those of its own."""
    if CONFIG.languages[code].tokenizer not in LEARN_A_MODEL:
        return []
    sets = {name: s.languages for name, s in CONFIG.language_sets.items() if code in s.languages}
    # Sets that no table asks for may lack their files.
    used = [sets[name] for name in CONFIG.table1.sets if name in sets] or sets.values()
    return [other for other in CONFIG.languages if other != code and any(other in s for s in used)]


rule read:
    input:
        corpus=lambda w: plan.corpus(w.language),
        files=lambda w: files_in(plan.corpus(w.language)),
    output:
        WORK + "/verses/{language}.tsv",
    log:
        LOGS + "/read.{language}.log",
    resources:
        **needs(mb=(100, 15)),
    params:
        settings=lambda w: stage("read", settings=CONFIG.languages[w.language].reading),
    shell:
        "{STEP} experiments.corpus.read {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --out {output:q}"


rule tokenize:
    input:
        sentences=WORK + "/verses/{language}.tsv",
        translations=lambda w: expand(
            WORK + "/verses/{language}.tsv", language=translations_of(w.language)
        ),
        model=lambda w: plan.tokenizer_model(w.language),
    output:
        tokens=WORK + "/tokens/{language}.tsv",
        model=WORK + "/tokens/{language}.model",
    log:
        LOGS + "/tokenize.{language}.log",
    resources:
        **needs(mb=(200, 15), minutes=(1, 0.2)),
    params:
        settings=lambda w: stage("tokenize", settings=CONFIG.languages[w.language].tokenizing),
    shell:
        "{STEP} experiments.corpus.tokenize {log:q} --settings {params.settings:q}"
        " --sentences {input.sentences:q} --translations {input.translations:q}"
        " --model {input.model:q}"
        " --out {output.tokens:q} --used {output.model:q}"


rule split:
    input:
        lambda w: expand(WORK + "/verses/{language}.tsv", language=plan.split_languages(w.set)),
    output:
        split=WORK + "/sets/{set}/split.json",
        faults=WORK + "/sets/{set}/faults.json",
    log:
        LOGS + "/split.{set}.log",
    resources:
        **needs(mb=(400, 15), minutes=(1, 0.05)),
    params:
        settings=lambda w: stage(
            "split",
            settings=plan.splitting(w.set),
            seed=CONFIG.data_seed,
            partial=plan.groups[w.set].partial,
            files={code: plan.corpus(code) for code in plan.split_languages(w.set)},
        ),
    shell:
        "{STEP} experiments.corpus.split {log:q} --settings {params.settings:q}"
        " --sentences {input:q} --out {output.split:q} --faults {output.faults:q}"


rule vocabulary:
    input:
        tokens=lambda w: expand(WORK + "/tokens/{language}.tsv", language=plan.languages(w.set)),
        split=WORK + "/sets/{set}/split.json",
    output:
        WORK + "/sets/{set}/corpus.safetensors",
    log:
        LOGS + "/vocabulary.{set}.log",
    resources:
        **needs(mb=(100, 25)),
    params:
        settings=lambda w: stage("vocabulary", min_count=CONFIG.vocabulary.min_count),
    shell:
        "{STEP} experiments.corpus.vocabulary {log:q} --settings {params.settings:q}"
        " --tokens {input.tokens:q} --split {input.split:q} --out {output:q}"


# Aligners also read the words that are too rare for the vocabulary.
use rule vocabulary as all_words with:
    output:
        WORK + "/sets/{set}/all_words.safetensors",
    log:
        LOGS + "/all_words.{set}.log",
    params:
        settings=lambda w: stage("vocabulary", min_count=1),
