# The ranker across kinds of text: its fitting, and genres.csv.
#
# A corpus's sample of N sentences is a corpus too, such as news_de.400.

from lexbridge.experiments.genre_plan import GenrePlan

genres = GenrePlan(plan)
GENRE = WORK + "/genres/{corpus}"


def genre_neural(w):
    trained = genres.neural and w.corpus in genres.scored
    return f"{WORK}/genres/{w.corpus}/neural.safetensors" if trained else []


wildcard_constraints:
    corpus=one_of(genres.corpora),
    genre=one_of(genres.scored.values()),


rule genre_corpus:
    input:
        files=lambda w: genres.files(w.corpus),
        in_folders=lambda w: [file for path in genres.files(w.corpus) for file in files_in(path)],
    output:
        GENRE + "/corpus.safetensors",
    log:
        LOGS + "/genre_corpus.{corpus}.log",
    resources:
        **needs(mb=(300, 15), minutes=(1, 0.1)),
    params:
        settings=lambda w: stage(
            "genre_corpus",
            languages=genres.corpora[w.corpus].languages,
            members=genres.corpora[w.corpus].members,
            sentences=genres.corpora[w.corpus].sentences,
            tokenizing_defaults=CONFIG.language_defaults.tokenizing,
            seed=CONFIG.data_seed,
        ),
    shell:
        "{STEP} experiments.genre_corpora.save_corpus {log:q} --settings {params.settings:q}"
        " --files {input.files:q} --out {output:q}"


use rule aligners as genre_aligner with:
    input:
        GENRE + "/corpus.safetensors",
    output:
        model=GENRE + "/aligner.safetensors",
        record=GENRE + "/aligner.json",
    log:
        LOGS + "/genre_aligner.{corpus}.log",


rule genre_vectors:
    input:
        GENRE + "/corpus.safetensors",
    output:
        model=GENRE + "/neural.safetensors",
        record=GENRE + "/neural.json",
    log:
        LOGS + "/genre_vectors.{corpus}.log",
    threads: CONFIG.compute.threads
    resources:
        **needs(mb=(600, 20), minutes=(1, 0.5), gpus=lambda w: GPU),
    params:
        settings=lambda w: stage(
            "encoder_decoder",
            settings=genres.neural,
            seed=CONFIG.seeds[0],
            data_seed=CONFIG.data_seed,
        ),
    shell:
        "{STEP} experiments.genre_corpora.train_vectors {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --corpus {input:q}"
        " --model {output.model:q} --record {output.record:q}"


rule genre_eflomal:
    input:
        GENRE + "/corpus.safetensors",
    output:
        GENRE + "/eflomal.{prefix}.safetensors",
    log:
        LOGS + "/genre_eflomal.{corpus}.{prefix}.log",
    resources:
        **needs(mb=(200, 20), minutes=(1, 0.5)),
    params:
        settings=lambda w: stage(
            "eflomal", pair=genres.corpora[w.corpus].languages, prefix=int(w.prefix)
        ),
    shell:
        "{STEP} experiments.genre_corpora.run_eflomal {log:q} --settings {params.settings:q}"
        " --corpus {input:q} --out {output:q}"


rule ranker_examples:
    input:
        corpus=GENRE + "/corpus.safetensors",
        aligners=GENRE + "/aligner.safetensors",
        neural=genre_neural,
        dictionaries=lambda w: genres.dictionaries(w.corpus),
        test_words=lambda w: [
            f"{WORK}/sets/{name}/test_words/{pair}.txt" for name, pair in genres.barred(w.corpus)
        ],
    output:
        GENRE + "/examples.safetensors",
    log:
        LOGS + "/ranker_examples.{corpus}.log",
    resources:
        **needs(mb=(500, 10)),
    params:
        settings=lambda w: stage(
            "ranker_examples",
            pairs=genres.dictionary_pairs(w.corpus),
            seed=CONFIG.data_seed,
        ),
    shell:
        "{STEP} experiments.ranker_examples.collect {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --aligners {input.aligners:q} --neural {input.neural:q}"
        " --dictionaries {input.dictionaries:q} --test_words {input.test_words:q} --out {output:q}"


rule fit_ranker:
    input:
        expand(GENRE + "/examples.safetensors", corpus=genres.corpora),
    output:
        RESULTS + "/ranker.json",
    log:
        LOGS + "/fit_ranker.log",
    resources:
        **needs(mb=(500, 6), minutes=(2, 0.01)),
    params:
        settings=lambda w: stage("fit_ranker", settings=CONFIG.ranker.fitting, seed=CONFIG.seeds[0]),
    shell:
        "{STEP} experiments.ranker_fitting.fit {log:q} --settings {params.settings:q}"
        " --examples {input:q} --out {output:q}"


use rule fit_ranker as fit_ranker_without with:
    input:
        lambda w: expand(GENRE + "/examples.safetensors", corpus=genres.without(w.genre)),
    output:
        WORK + "/rankers/without_{genre}.json",
    log:
        LOGS + "/fit_ranker.without_{genre}.log",


rule genre_scores:
    input:
        corpus=GENRE + "/corpus.safetensors",
        aligners=GENRE + "/aligner.safetensors",
        neural=genre_neural,
        eflomal=[f"{GENRE}/eflomal.{prefix}.safetensors" for prefix in genres.eflomal_prefixes],
        weights=lambda w: f"{WORK}/rankers/without_{genres.scored[w.corpus]}.json",
        dictionaries=lambda w: genres.dictionaries(w.corpus),
    output:
        WORK + "/scores/genres/{corpus}.json",
    log:
        LOGS + "/genre_scores.{corpus}.log",
    resources:
        **needs(mb=(500, 10)),
    params:
        settings=lambda w: stage(
            "genre_scores",
            pair=genres.corpora[w.corpus].languages,
            pairs=genres.dictionary_pairs(w.corpus),
        ),
    shell:
        "{STEP} experiments.genre_table.score {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --aligners {input.aligners:q} --neural {input.neural:q}"
        " --eflomal {input.eflomal:q} --weights {input.weights:q}"
        " --dictionaries {input.dictionaries:q} --out {output:q}"


rule genres:
    input:
        scores=expand(WORK + "/scores/genres/{corpus}.json", corpus=genres.scored),
        sources=lambda w: genres.sources(),
    output:
        table=RESULTS + "/genres.csv",
        sidecar=RESULTS + "/genres.provenance.json",
    log:
        LOGS + "/genres.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage("table", genres=genres.scored, recorded=genres.provenance()),
    shell:
        "{STEP} experiments.genre_table.table {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --sources {input.sources:q} --out {output.table:q}"
