# Word alignments, scored on gold links.

GOLD = {
    name: {"first_index": 0, "dev": 100, "pairs": None} | own
    for name, own in CONFIG["gold_alignments"].items()
}


def gold_file(name, key):
    return plan.resources.path(GOLD[name][key])


def more_text(w):
    own = GOLD[w.gold]
    if "domain" in own:
        return expand(rules.tokenize_domain.output, domain=own["domain"], side=own["languages"])
    return expand(rules.tokenize.output.tokens, language=own.get("languages", []))


ALIGNERS = ["lexbridge", *(["eflomal"] if "eflomal" in plan.columns else [])]
GOLD_FILES = [gold_file(name, key) for name in GOLD for key in ("text", "links")]


rule score_alignment:
    input:
        text=lambda w: gold_file(w.gold, "text"),
        links=lambda w: gold_file(w.gold, "links"),
        more=more_text,
    output:
        WORK + "/scores/alignment/{gold}/{method}.json",
    log:
        LOGS + "/score_alignment.{gold}.{method}.log",
    resources:
        **needs(mb=(500, 2), minutes=(4, 0.01)),
    params:
        settings=lambda w: stage("alignment", method=w.method, **GOLD[w.gold], **CONFIG["aligner"]),
    shell:
        "{STEP} experiments.alignment_table.score {log:q} --settings {params.settings:q} --text {input.text:q}"
        " --links {input.links:q} --more {input.more:q} --out {output:q}"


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
            provenance={k: CONFIG[k] for k in ("aligner", "gold_alignments", "synthetic_verses")},
        ),
    shell:
        "{STEP} experiments.alignment_table.table {log:q} --settings {params.settings:q} --scores {input.scores:q}"
        " --sources {input.sources:q} --out {output.table:q} --sidecar {output.sidecar:q}"
