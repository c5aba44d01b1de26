# Word alignments, scored on gold links, and the fitting of the link classifier.

GOLD = CONFIG.gold_alignments
FITTED_GOLD = [name for name, gold in GOLD.items() if gold.fitted]
ALIGNERS = ["lexbridge", *(["eflomal"] if "eflomal" in plan.columns else [])]


def gold_files(name):
    return [plan.resources.path(path) for path in GOLD[name].files]


GOLD_FILES = [path for name in GOLD for path in gold_files(name)]


def more_text(w):
    gold = GOLD[w.gold]
    if gold.domain:
        return expand(rules.tokenize_domain.output, domain=gold.domain, side=gold.languages)
    return expand(rules.tokenize.output.tokens, language=gold.languages or [])


def other_examples(w):
    """A set that the shipped classifier has seen is scored with one fitted on the others."""
    refit = w.method == "lexbridge" and w.gold in FITTED_GOLD
    others = [name for name in FITTED_GOLD if refit and name != w.gold]
    return expand(rules.link_examples.output, gold=others)


rule link_examples:
    input:
        files=lambda w: gold_files(w.gold),
        more=more_text,
    output:
        WORK + "/link_examples/{gold}.safetensors",
    log:
        LOGS + "/link_examples.{gold}.log",
    resources:
        **needs(mb=(500, 2), minutes=(2, 0.01)),
    params:
        settings=lambda w: stage("alignment", settings=CONFIG.aligner, gold=GOLD[w.gold]),
    shell:
        "{STEP} experiments.alignment_table.link_examples {log:q} --settings {params.settings:q}"
        " --files {input.files:q} --more {input.more:q} --out {output:q}"


# The package's alignment/link_classifier.safetensors is a copy of this.
rule link_classifier:
    input:
        expand(rules.link_examples.output, gold=FITTED_GOLD),
    output:
        RESULTS + "/link_classifier.safetensors",
    log:
        LOGS + "/link_classifier.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage("alignment"),
    shell:
        "{STEP} experiments.alignment_table.link_classifier {log:q} --settings {params.settings:q}"
        " --examples {input:q} --out {output:q}"


rule score_alignment:
    input:
        files=lambda w: gold_files(w.gold),
        more=more_text,
        examples=other_examples,
    output:
        WORK + "/scores/alignment/{gold}/{method}.json",
    log:
        LOGS + "/score_alignment.{gold}.{method}.log",
    resources:
        **needs(mb=(500, 2), minutes=(12, 0.03)),
    params:
        settings=lambda w: stage(
            "alignment", settings=CONFIG.aligner, gold=GOLD[w.gold], method=w.method
        ),
    shell:
        "{STEP} experiments.alignment_table.score {log:q} --settings {params.settings:q}"
        " --files {input.files:q} --more {input.more:q} --examples {input.examples:q}"
        " --out {output:q}"


rule alignment:
    input:
        scores=expand(rules.score_alignment.output, gold=GOLD, method=ALIGNERS),
        sources=GOLD_FILES,
    output:
        table=RESULTS + "/alignment.csv",
        sidecar=RESULTS + "/alignment.provenance.json",
    log:
        LOGS + "/alignment.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "table",
            settings={
                "aligner": CONFIG.aligner,
                "gold_alignments": GOLD,
                "synthetic_verses": CONFIG.synthetic_verses,
            },
        ),
    shell:
        "{STEP} experiments.alignment_table.table {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --sources {input.sources:q} --out {output.table:q}"
