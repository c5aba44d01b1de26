# Terms, scored against glossaries.

TERM_CORPORA = CONFIG.terms.corpora


def term_files(paths):
    return [plan.resources.path(path) for path in paths]


TERM_PATHS = [path for corpus in TERM_CORPORA.values() for path in corpus.text + corpus.glossaries]
TERM_FILES = term_files(TERM_PATHS)
for path in [] if plan.synthetic else TERM_PATHS:
    plan.resources.expect(path, "")


rule score_terms:
    input:
        files=lambda w: term_files(TERM_CORPORA[w.term_corpus].text),
        glossaries=lambda w: term_files(TERM_CORPORA[w.term_corpus].glossaries),
    output:
        WORK + "/scores/terms/{term_corpus}.json",
    log:
        LOGS + "/score_terms.{term_corpus}.log",
    wildcard_constraints:
        term_corpus=one_of(TERM_CORPORA),
    resources:
        **needs(mb=(600, 40)),
    params:
        settings=lambda w: stage(
            "terms",
            languages=TERM_CORPORA[w.term_corpus].pair.split("-"),
            tokenizing=CONFIG.language_defaults.tokenizing,
            aligner=CONFIG.aligner,
            seed=CONFIG.data_seed,
            first=CONFIG.terms.first,
        ),
    shell:
        "{STEP} experiments.term_table.score {log:q} --settings {params.settings:q}"
        " --files {input.files:q} --glossaries {input.glossaries:q} --out {output:q}"


rule terms:
    input:
        scores=expand(WORK + "/scores/terms/{term_corpus}.json", term_corpus=TERM_CORPORA),
        sources=TERM_FILES,
    output:
        table=RESULTS + "/terms.csv",
        sidecar=RESULTS + "/terms.provenance.json",
    log:
        LOGS + "/terms.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "table",
            recorded={
                key: getattr(CONFIG, key)
                for key in ("terms", "aligner", "language_defaults", "synthetic_verses")
            },
        ),
    shell:
        "{STEP} experiments.term_table.table {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --sources {input.sources:q} --out {output.table:q}"
