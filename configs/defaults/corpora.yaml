# The texts and the answers that the lexicon, the aligner and published models are scored on.

# A source word and one translation on each line. A pair that isn't here has muse/PAIR.txt.
dictionaries:
  ja-en: muse/ja-en.txt
  es-en: muse/es-en.txt
  fr-en: muse/fr-en.txt
  it-en: muse/it-en.txt
  es-fr: muse/es-fr.txt
  es-it: muse/es-it.txt
  fr-it: muse/fr-it.txt
  en-de: muse/en-de.txt
  en-fr: muse/en-fr.txt
  en-hi: muse/en-hi.txt
  en-tr: muse/en-tr.txt
  en-zh: muse/en-zh.txt

# `corpora` give the rows of genres.csv, and `for_fitting` the examples of ranker.json. Each is read
# and tokenized as `embed` would. A row is scored with weights that were fitted without its genre.
#   pair        source-target; for a row, `dictionaries` must have it, or the opposite direction
#   text        one file with both languages, or a file for each
#   archive     a zip or tar file; `text` then names files inside it
#   sentences   use a random sample of so many pairs
# Only under `for_fitting`:
#   dictionary  labels the whole corpus: word pairs, or Debian's package of a WikDict dictionary
#   samples     sizes of samples that the links of the other pairs label. A corpus with neither
#               gives one sample, of a fifth
#   vectors     true: also train the neural model, on the largest sample or else on the whole
genres:
  corpora:
    bible_fr:
      genre: bible
      pair: en-fr
      text: {en: bible/English.xml, fr: bible/French.xml}
      sentences: 8000
    news_de:
      genre: news
      pair: en-de
      text: {en: &news ntrex/newstest2019-src.eng.txt, de: ntrex/newstest2019-ref.deu.txt}
    news_fr: {genre: news, pair: en-fr, text: {en: *news, fr: ntrex/newstest2019-ref.fra.txt}}
    news_tr: {genre: news, pair: en-tr, text: {en: *news, tr: ntrex/newstest2019-ref.tur.txt}}
    news_zh: {genre: news, pair: en-zh, text: {en: *news, zh: ntrex/newstest2019-ref.zho-CN.txt}}
    health_fr: {genre: health, pair: en-fr, text: tico19/all.en-fr.tmx.zip}
    health_hi: {genre: health, pair: en-hi, text: tico19/all.en-hi.tmx.zip}
    git_de: {genre: software, pair: en-de, text: software/git.de.po}
    sap_de:
      genre: software
      pair: en-de
      text: {en: sap/term_postedits.test.ende.src, de: sap/term_postedits.test.ende.pe}
    sap_fr:
      genre: software
      pair: en-fr
      text: {en: sap/term_postedits.test.enfr.src, fr: sap/term_postedits.test.enfr.pe}
    tatoeba_ja:
      genre: everyday
      pair: en-ja
      archive: tatoeba/en-ja.txt.zip
      text: {en: Tatoeba.en-ja.en, ja: Tatoeba.en-ja.ja}
      sentences: 20000
  for_fitting:  # none is a Bible pair of Table 1
    bible_de_fr:
      genre: bible
      pair: de-fr
      text: {de: bible/German.xml, fr: bible/French.xml}
      sentences: 12000
      dictionary: wikdict/dict-freedict-deu-fra_2022.12.07-2_all.deb
      samples: [2000]
      vectors: true
    bible_de_es:
      genre: bible
      pair: de-es
      text: {de: bible/German.xml, es: bible/Spanish.xml}
      dictionary: wikdict/dict-freedict-deu-spa_2022.12.07-2_all.deb
      samples: [7000]
    bible_fr_ja:
      genre: bible
      pair: fr-ja
      text: {fr: bible/French.xml, ja: bible/Japanese.xml}
      sentences: 12000
      dictionary: wikdict/dict-freedict-fra-jpn_2022.12.07-2_all.deb
      samples: [2000]
    bible_sw:
      genre: bible
      pair: en-sw
      text: {en: bible/English.xml, sw: bible/Swahili-NT.xml}
      samples: [400, 1800]
    bible_ch:
      genre: bible
      pair: en-ch
      text: {en: bible/English.xml, ch: bible/Chamorro-PART.xml}
      samples: [1500]
    bible_gd:
      genre: bible
      pair: en-gd
      text: {en: bible/English.xml, gd: bible/Gaelic-PART.xml}
      samples: [200]
    bible_as:
      genre: bible
      pair: en-as
      text: {en: bible/English.xml, as: assamese/43_LUKASM.usfm}
      samples: [300]
    news_bg:
      genre: news
      pair: en-bg
      text: {en: *news, bg: ntrex/newstest2019-ref.bul.txt}
      dictionary: wikdict/dict-freedict-eng-bul_2022.12.07-2_all.deb
      samples: [400]
    news_fi:
      genre: news
      pair: en-fi
      text: {en: *news, fi: ntrex/newstest2019-ref.fin.txt}
      dictionary: wikdict/dict-freedict-eng-fin_2022.12.07-2_all.deb
      vectors: true
    news_ja:
      genre: news
      pair: en-ja
      text: {en: *news, ja: ntrex/newstest2019-ref.jpn.txt}
      dictionary: wikdict/dict-freedict-eng-jpn_2022.12.07-2_all.deb
      samples: [400]
    news_fr_de:
      genre: news
      pair: fr-de
      text: {fr: ntrex/newstest2019-ref.fra.txt, de: ntrex/newstest2019-ref.deu.txt}
      dictionary: wikdict/dict-freedict-fra-deu_2022.12.07-2_all.deb
      samples: [400]
    news_fr_it:
      genre: news
      pair: fr-it
      text: {fr: ntrex/newstest2019-ref.fra.txt, it: ntrex/newstest2019-ref.ita.txt}
      dictionary: wikdict/dict-freedict-fra-ita_2022.12.07-2_all.deb
    news_fr_tr:
      genre: news
      pair: fr-tr
      text: {fr: ntrex/newstest2019-ref.fra.txt, tr: ntrex/newstest2019-ref.tur.txt}
      dictionary: wikdict/dict-freedict-fra-tur_2022.12.07-2_all.deb
      samples: [400]
    news_es_zh:
      genre: news
      pair: es-zh
      text: {es: ntrex/newstest2019-ref.spa.txt, zh: ntrex/newstest2019-ref.zho-CN.txt}
      samples: [500]
    health_es:
      genre: health
      pair: es-en
      text: tico19/all.en-es-LA.tmx.zip
      samples: [700]
    health_id:
      genre: health
      pair: en-id
      text: tico19/all.en-id.tmx.zip
      dictionary: wikdict/dict-freedict-eng-ind_2022.12.07-2_all.deb
      vectors: true
    health_en_hi:
      genre: health
      pair: en-hi
      text: tico19/all.en-hi.tmx.zip
      samples: [700]
    python_fr:
      genre: software
      pair: en-fr
      text: software/python-docs-fr.tar.gz
      sentences: 12000
      samples: [400, 2000]
      vectors: true
    everyday_ja:
      genre: everyday
      pair: en-ja
      text: {en: Tatoeba.en-ja.en, ja: Tatoeba.en-ja.ja}
      archive: tatoeba/en-ja.txt.zip
      sentences: 30000
      dictionary: wikdict/dict-freedict-eng-jpn_2022.12.07-2_all.deb
      samples: [4000]
    kyoto_ja:
      genre: encyclopedia
      pair: ja-en
      text: {ja: kftt-data-1.0/data/orig/kyoto-train.ja, en: kftt-data-1.0/data/orig/kyoto-train.en}
      archive: kftt/kftt-data-1.0.tar.gz
      sentences: 12000
      samples: [2500]
  eflomal_prefixes: [4, 5]  # the better one in the opposite direction is reported

# The texts of the labels in configs/labels, from which function_words.json, termhood.json and
# stems.json are fitted. The keys are those of `genres`. A label also serves in a corpus's samples.
labels:
  everyday_english: {archive: tatoeba/en-ja.txt.zip, member: Tatoeba.en-ja.en}
  corpora:
    health_fr: {genre: health, pair: en-fr, text: tico19/all.en-fr.tmx.zip, samples: [400]}
    health_es: {genre: health, pair: en-es, text: tico19/all.en-es-LA.tmx.zip}
    health_hi: {genre: health, pair: en-hi, text: tico19/all.en-hi.tmx.zip}
    python_fr:
      genre: software
      pair: en-fr
      text: software/python-docs-fr.tar.gz
      sentences: 4000
      samples: [400]
    python_whole_fr: {genre: software, pair: en-fr, text: software/python-docs-fr.tar.gz}
    bible_es:
      genre: bible
      pair: en-es
      text: {en: bible/English.xml, es: bible/Spanish.xml}
      sentences: 5000
      samples: [400]
    bible_sw: {genre: bible, pair: en-sw, text: {en: bible/English.xml, sw: bible/Swahili-NT.xml}}
    news_de:
      {genre: news, pair: en-de, text: {en: *news, de: ntrex/newstest2019-ref.deu.txt}, samples: [400]}
    news_fi: {genre: news, pair: en-fi, text: {en: *news, fi: ntrex/newstest2019-ref.fin.txt}}
    news_tr: {genre: news, pair: en-tr, text: {en: *news, tr: ntrex/newstest2019-ref.tur.txt}}
    news_zh: {genre: news, pair: en-zh, text: {en: *news, zh: ntrex/newstest2019-ref.zho-CN.txt}}
  fitting: {epochs: 1000, learning_rate: 0.1, weight_decay: 0.01}

# For sentence_alignment.csv. Files have a sentence on each line.
#   documents  for each, its two files in the order of `pair`, and gold beads such as [3]:[4, 5]
#   spoilt     instead of gold: the share of beads in which parallel lines are joined or dropped
#   published  others' strict F1 in %, which is quoted
sentence_alignment:
  textberg:
    pair: de-fr
    documents:
      - [documents/textberg/test0.de, documents/textberg/test0.fr, documents/textberg/test0.defr]
      - [documents/textberg/test1.de, documents/textberg/test1.fr, documents/textberg/test1.defr]
      - [documents/textberg/test2.de, documents/textberg/test2.fr, documents/textberg/test2.defr]
      - [documents/textberg/test3.de, documents/textberg/test3.fr, documents/textberg/test3.defr]
      - [documents/textberg/test4.de, documents/textberg/test4.fr, documents/textberg/test4.defr]
      - [documents/textberg/test5.de, documents/textberg/test5.fr, documents/textberg/test5.defr]
      - [documents/textberg/test6.de, documents/textberg/test6.fr, documents/textberg/test6.defr]
    published: {vecalign: 90.2, sentalign: 93.2, bertalign: 93.6}
  news_tr: {pair: en-tr, documents: [[*news, ntrex/newstest2019-ref.tur.txt]], spoilt: 0.23}
  news_zh: {pair: en-zh, documents: [[*news, ntrex/newstest2019-ref.zho-CN.txt]], spoilt: 0.23}

# For terms.csv. Each corpus is read and tokenized as `embed` would.
#   text        one file with both languages, or a file for each, in the order of `pair`
#   glossaries  CSV files with the columns sourceString and targetString, or SAP's .terms files
#   genre       score with weights fitted without the labels of this genre; null: the shipped ones
terms:
  first: 1000  # how many terms of several words are scored
  corpora:
    tico_fr:
      genre: health
      pair: en-fr
      text: [tico19/all.en-fr.tmx.zip]
      glossaries: [tico19/f_en-fr_XX.csv, tico19/g_en_fr-FR.csv]
    tico_es:
      genre: health
      pair: en-es
      text: [tico19/all.en-es-LA.tmx.zip]
      glossaries: [tico19/f_en-es_XX.csv, tico19/g_en_es-419.csv]
    tico_hi:
      genre: health
      pair: en-hi
      text: [tico19/all.en-hi.tmx.zip]
      glossaries: [tico19/f_en-hi_IN.csv, tico19/g_en_hi.csv]
    sap_fr:
      pair: en-fr
      text: [sap/term_postedits.test.enfr.src, sap/term_postedits.test.enfr.pe]
      glossaries: [sap/term_postedits.test.enfr.terms]
    sap_de:
      pair: en-de
      text: [sap/term_postedits.test.ende.src, sap/term_postedits.test.ende.pe]
      glossaries: [sap/term_postedits.test.ende.terms]

# For alignment.csv. Aligners train on the gold sentences, without their links, and on more text.
#   text, links  `a ||| b`, tokenized; and i-j for sure links, ipj for possible ones
#   tables       or instead a folder like XL-WA's: dev.tsv and test.tsv, and train.tsv for more text
#   languages    whose corpora to add, or with `domain`, whose side of it
# An entry may also set any of `gold_alignment_defaults`.
gold_alignments:
  xlwa_es: {tables: xl-wa/es}
  xlwa_hu: {tables: xl-wa/hu}
  xlwa_ru: {tables: xl-wa/ru}
  xlwa_da: {tables: xl-wa/da}
  hansards:
    text: alignments/enfr.src-tgt
    links: alignments/enfr.gold
    first_index: 1
    languages: [en, fr]
  kftt:
    text: alignments/jaen.src-tgt
    links: alignments/jaen.gold
    first_index: 1
    languages: [ja, en]
    domain: kftt
    pairs: 20000
    fitted: true

gold_alignment_defaults:
  first_index: 0  # the number of a sentence's first word
  dev: 100  # the first so many sentences choose the options; with `tables`, dev.tsv does
  pairs: null  # add at most so many sentence pairs; null: all
  fitted: false  # true: the link classifier is fitted on all its links, but for its own row

# The encoder of alignment.csv's further rows, which need the extra `pretrained`. null: no such rows.
alignment_encoder: google-bert/bert-base-multilingual-cased

# For link_classifier.json, which is fitted on these and on the gold sets that are `fitted`.
link_classifier:
  helfi:  # each book's Greek, and its Finnish with the links
    mark: [helfi/41-mk-Mark.txt, helfi/41-mk.txt]
    john: [helfi/43-jn-John.txt, helfi/43-jn.txt]
    acts: [helfi/44-ac-Acts.txt, helfi/44-ac.txt]
  fitting: {epochs: 3, learning_rate: 0.005, weight_decay: 0.5}

# For pretrained.csv, which needs the extra `pretrained`. Each of a task's `systems` trains for its
# `cpu_minutes`. A task may give a `prefix`, and train on only some `pairs`.
#   glossary  a file as under `terms`. Each model then gets a row with it, and one without
#   tests     each is a `part` of the domain, or so many `sentences` of it, with `most_words` or fewer
#     holding    only sentences with protected `pieces`, with the glossary's `terms`, or with `neither`
#     long_only  true: short runs skip it
#     plain      the systems that also get a row for the model's search alone, without our checks
#     names      true: count the rare names that come out right
pretrained:
  model: google-t5/t5-small
  held_out: 300  # pairs in a dev set, as in `adapt`
  tasks:
    swahili:
      domain: swahili_nt
      languages: [en, sw]
      short: {cpu_minutes: 2, systems: [fine_tuning, random, fvt, focus, llm, linear, aligned]}
      long: {cpu_minutes: 20, systems: [fine_tuning, lexbridge, from_scratch]}
      tests:
        short_verses: {part: test, sentences: 150, most_words: 22}
        acts: {part: test, long_only: true, names: true, plain: [lexbridge]}
    french:
      domain: python_manual
      languages: [en, fr]
      long: {cpu_minutes: 6, systems: [fine_tuning, characters, lexbridge]}
      tests:
        manual: {part: test, sentences: 300, plain: [unadapted, lexbridge]}
        news: {part: news, sentences: 200}
    health:
      domain: tico19
      languages: [en, fr]
      long: {cpu_minutes: 6, systems: [fine_tuning, lexbridge]}
      tests:
        tico19: {part: test, sentences: 200}
        news: {part: news, sentences: 200}
    messages:
      domain: git_messages
      languages: [en, de]
      tests:
        git: {part: test, sentences: 300, holding: pieces, plain: [unadapted]}
    terms:
      domain: sap_manuals
      languages: [en, fr]
      glossary: sap/term_postedits.test.enfr.terms
      tests:
        sap: {part: test, sentences: 150, holding: terms}
        simple_news: {part: news, sentences: 100, holding: neither, plain: [unadapted]}
    japanese:
      domain: kftt
      languages: [en, ja]
      pairs: 10000
      skip_unadapted: true  # the model as it is has no Japanese characters, and gets no row
      long: {cpu_minutes: 55, systems: [lexbridge]}
      tests:
        kftt: {part: test}

domains:
  swahili_nt:
    train: {en: bible/English.xml, sw: bible/Swahili-NT.xml}
    test_refs: '\.ACT\.'
  python_manual:
    train: software/python-docs-fr.tar.gz
    test_refs: '/(library/[j-l][^/]*|tutorial/[c-e][^/]*)\.po'
    other_tests: &french_news
      news: {en: ntrex/newstest2019-src.eng.txt, fr: ntrex/newstest2019-ref.fra.txt}
  tico19:  # whole documents are held out
    train: tico19/all.en-fr.tmx.zip
    test_refs: '(PubMed_(6|9|11)|Wikinews_[1-3]|handpicked_[37]|wiki_(4|7|10|11)):'
    other_tests: *french_news
  git_messages:
    train: software/git.de.po
    test_refs: '[0-3]$'
  sap_manuals:
    train: {en: sap/term_postedits.test.enfr.src, fr: sap/term_postedits.test.enfr.pe}
    test_refs: '[0-3]$'
    other_tests: *french_news

systems:
  # Only the missing characters are added; and our own Transformer.
  characters: {projection: aligned, vocabulary: {subword: 0}}
  from_scratch:
    trains_on: target
    phrases: 0.5
    vocabulary: {subword: 2000}
    training: {dropout: 0.25, learning_rates: [0.003]}
