import csv
from itertools import compress, cycle
from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.experiments import term_table
from lexbridge.experiments.demo import NOUNS, VERBS, manual, manual_files
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import sides_of
from lexbridge.lexicon.headwords import find_headwords
from lexbridge.lexicon.linked import function_probabilities
from lexbridge.lexicon.store import by_source
from lexbridge.lexicon.termhood import ENGLISH
from lexbridge.lexicon.terms import find_candidates, find_terms
from lexbridge.pipelines.configuration import load_config
from lexbridge.weights import shipped
from linked_text import linked_text
from recipes import recipe_pairs


def terms_of(text, side=0):
    """Each term's entries."""
    return dict(by_source(find_terms(text)[side].entries))


@pytest.fixture(scope="module")
def text():
    return linked_text(manual(500, Random(0)))


@pytest.fixture(scope="module")
def terms(text):
    return [terms_of(text, side) for side in (0, 1)]


def test_function_words_are_found_without_a_list(text):
    probabilities = dict(zip(text.source.words, function_probabilities(text), strict=True))
    assert min(probabilities[word] for word in ("the", "a", "in", "for", "and")) > 0.7
    assert max(probabilities[word] for word in ("file", "tree", "working", "printer")) < 0.5


def test_terms_come_first_in_their_usual_spelling(terms):
    planted = {noun for noun in NOUNS if " " in noun and noun.islower()}
    assert planted == set([term for term in terms[0] if " " in term][: len(planted)])
    for noun in {*planted, "printer", "file", "Lotus Notes"}:
        assert terms[0][noun][0].target == NOUNS[noun]
        assert terms[1][NOUNS[noun]][0].target == noun


def with_variants(variants):
    """The manual, in which every other "working tree" has the next of these two sides."""
    pairs, replacements = manual(500, Random(0)), cycle(variants)
    having = [n for n, (english, _) in enumerate(pairs) if "working tree" in english]
    for n in having[::2]:
        term, translation = next(replacements)
        english, german = pairs[n]
        english = english.replace("working tree", term)
        pairs[n] = english, german.replace("Arbeitsverzeichnis", translation)
    for n, (english, german) in enumerate(pairs[:150]):  # so that the text shows its endings
        for noun in ("file", "message", "printer", "table", "report", "window"):
            english = english.replace(noun, f"{noun}s")
            german = german.replace(NOUNS[noun], f"{NOUNS[noun]}e")
        pairs[n] = english, german
    return linked_text(pairs), len(having)


def test_the_forms_of_a_term_are_one_entry_under_its_shortest():
    text, count = with_variants([("working trees", "Arbeitsverzeichnisse")])
    terms = terms_of(text)
    [entry] = terms["working tree"]
    assert "working trees" not in terms
    assert entry.source_spellings == ("working tree", "working trees")
    assert entry.target_spellings == ("Arbeitsverzeichnis", "Arbeitsverzeichnisse")
    assert entry.together == count


def test_a_fragment_is_folded_and_another_word_stays():
    others = ["Verzeichnis", "Werkstatt"]
    text, count = with_variants([("working tree", other) for other in others])
    entries = terms_of(text)["working tree"]
    assert [entry.target for entry in entries] == ["Arbeitsverzeichnis", "Werkstatt"]
    assert entries[0].target_spellings == ("Arbeitsverzeichnis",)
    assert sum(entry.together for entry in entries) == count


def test_a_word_has_its_translation_of_several_words(text):
    phrases = find_terms(text)[1].phrases
    assert phrases["arbeitsverzeichnis"].target == "working tree"
    assert phrases["verkaufsstelle"].target == "point of sale"
    assert "drucker" not in phrases


def test_a_pair_without_english_has_weights_of_its_own():
    pairs = [(one.replace("the ", "de "), other) for one, other in manual(500, Random(0))]
    text = linked_text([(one.replace("and ", "en "), other) for one, other in pairs])
    assert not any(name.startswith(ENGLISH) for name in next(find_candidates(text)).features)
    assert {"working tree", "remote branch"} <= set(list(terms_of(text))[:5])


def test_words_have_their_usual_capitals(text):
    assert text.target.capitals["drucker"] == "Drucker"
    assert text.source.capitals == {"lotus": "Lotus", "notes": "Notes"}


# Sentences in which something recurs that is no term, and two with a term of three words.
FRAMES = [
    ("Please note that the {} is new.", "Bitte beachte, dass die {} neu ist."),
    ("Always keep the {} in a folder.", "Behalte immer die {} in einer Ordner."),
    ("A {} often depends on the file.", "Eine {} hängt oft von der Datei ab."),
    ("Save the {} in the random access memory.", "Sichere die {} in der Hauptspeicher."),
    ("The random access memory for a {}.", "Die Hauptspeicher für eine {}."),
]


@pytest.fixture(scope="module")
def scores():
    rng = Random(0)
    pairs = manual(500, rng)
    for frames in FRAMES * 25:
        nouns = rng.choice(list(NOUNS.items()))
        pairs.append(tuple(frame.format(noun) for frame, noun in zip(frames, nouns, strict=True)))
    rng.shuffle(pairs)
    text = linked_text(pairs)
    candidates = next(find_candidates(text))
    spelt = candidates.source.spell(candidates.found)
    terms = [spelt[ngram][0] for ngram in candidates.ngrams]
    return dict(zip(terms, candidates.termhood(shipped("termhood")).tolist(), strict=True))


def test_noun_phrases_rank_above_equally_common_verb_phrases_and_fragments(scores):
    planted = [
        "working tree",
        "hard disk",
        "point of sale",
        "remote branch",
        "random access memory",
    ]
    # A clause that never varies can't be told from a term.
    others = set(scores) - {*planted, "often depends on the file"}
    assert min(map(scores.get, planted)) > max(map(scores.get, others)) + 0.1
    assert max(scores.get(part, 0) for part in ("random access", "access memory")) < 0.02


def test_nouns_rank_above_verbs_and_adverbs(scores):
    nouns = [noun for noun in NOUNS if noun.isalpha()]
    others = [*map(str.lower, VERBS), "always", "often", "please", "keep"]
    assert median(map(scores.get, nouns)) > 0.3
    assert max(scores.get(word, 0) for word in others) < 0.1


def test_the_shipped_weights_give_the_known_scores(scores):
    """These change only when the features do, or the weights are fitted again."""
    known = {
        "working tree": 0.8131,
        "often depends on the file": 0.387,
        "hard disk": 0.7288,
        "random access memory": 0.868,
        "folder": 0.297,
        "always keep": 0.0403,
        "Lotus Notes": 0.5178,
        "check-in": 0.0261,
        "delete": 0.0032,
        "branch": 0.1654,
        "branch and the calendar": 0.0343,
    }
    assert {text: scores[text] for text in known} == pytest.approx(known, abs=0.001)


def test_the_first_terms_of_a_real_text_are_its_noun_phrases(data_file):
    rows = read_rows(sides_of(Source(data_file("tico19/all.en-fr.tmx.zip")), ["en", "fr"]))
    text = linked_text([row.texts for row in rows if all(row.texts)], ("en", "fr"))
    terms = [entry for entry in find_terms(text)[0].entries if entry.rank == 1]
    first = {term.source: term.target for term in terms[:100]}
    known = {
        "clinical trial": "essai clinique",
        "COVID-19 vaccine": "vaccin contre la COVID-19",
        "immune response": "réponse immunitaire",
        "social distancing": "distanciation sociale",
    }
    assert known.items() <= first.items()
    assert not {"South Korea", "United States", "March", "people"} & set(first)
    glossaries = [data_file(f"tico19/{name}.csv") for name in ("f_en-fr_XX", "g_en_fr-FR")]
    listed = {term.lower() for path in glossaries for term, _ in term_table.read_glossary(path)}
    assert sum(term.source.lower() in listed for term in terms[:1000]) >= 92


def test_no_term_begins_or_ends_with_a_function_word(terms):
    ends = {term.split()[end] for term in terms[0] for end in (0, -1)}
    assert not ends & {"the", "a", "in", "for", "and", "from"}
    assert not {"the", "for", "point of"} & set(terms[0])


def test_the_list_ends_before_general_words(terms):
    assert not {verb.lower() for verb in VERBS} & set(terms[0])


def test_each_translation_has_its_count_and_sentences(text, terms):
    disk = terms[0]["hard disk"]
    count = sum("hard disk" in sentence for sentence in text.source.sentences)
    assert [translation.target for translation in disk] == ["Festplatte", "Laufwerk"]
    for translation in disk:
        having = [
            n for n, german in enumerate(text.target.sentences) if translation.target in german
        ]
        assert (translation.sentences, translation.together) == (having, len(having))
        assert translation.score == pytest.approx(len(having) / (count + 1), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_commonest_nouns_of_a_narrow_text_are_no_function_words(seed):
    terms = list(terms_of(linked_text(recipe_pairs(seed=seed))))
    assert {"sweet potato", "olive oil", "baking powder", "black pepper"} <= set(terms[:15])
    assert not {term.split()[end] for term in terms for end in (0, -1)} & {"the", "with", "and"}


def test_a_part_of_a_term_does_not_get_the_whole_translation(terms):
    assert [translation.target for translation in terms[0]["tree"]] == ["Baum"]


def test_no_term_spans_a_placeholder_or_keeps_a_keyboard_mark():
    pairs = [
        (english.replace("hard disk", "hard %s disk"), german.replace("Drucker", "D_rucker"))
        for english, german in manual(300, Random(0))
    ]
    terms = terms_of(linked_text(pairs))
    assert ("hard", "disk") not in {entries[0].source_forms[0] for entries in terms.values()}
    assert terms["printer"][0].target == "Drucker"


def test_a_dot_between_the_parts_of_a_name_does_not_cut_its_translation():
    pairs = [
        (english, german.replace("Lotus Notes", "Lotus\u30fbNotes"))
        for english, german in manual(500, Random(0))
    ]
    assert terms_of(linked_text(pairs))["Lotus Notes"][0].target == "Lotus\u30fbNotes"


def test_a_negation_stays_in_the_translation_of_a_prefix():
    adjectives = {"signed": "signierte", "merged": "gemischte", "tested": "geprüfte"}
    adjectives |= {"marked": "markierte", "sorted": "sortierte"}
    pairs = manual(400, Random(0))
    for number, (english, german) in enumerate(pairs[:200]):
        adjective, translation = list(adjectives.items())[number % 5]
        if number % 2:
            adjective, translation = f"un{adjective}", f"nicht {translation}"
        pairs[number] = (
            english.replace(" the ", f" the {adjective} ", 1),
            german.replace(" die ", f" die {translation} ", 1),
        )
    pairs += [(f"Do not {a.lower()} it.", f"{b} es nicht aus.") for a, b in VERBS.items()] * 12
    phrases = find_terms(linked_text(pairs))[0].phrases
    assert phrases["unsigned"].target == "nicht signierte"
    assert "signed" not in phrases


WORDS = ["the", "Tree", "trees", "work", "working", "a-b", "-", ".", "7", "%s", "学", "S_ave"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=8), st.randoms())
def test_any_text_and_links_give_consistent_terms_and_headwords(pairs, draw):
    split = Tokenizer("words", "en")
    links = [
        (number, position, draw.randrange(len(split(target))))
        for number, (source, target) in enumerate(pairs)
        for position in range(len(split(source)))
        if split(target) and draw.random() < 0.7
    ]
    text = linked_text(pairs, links=links)
    for term, entries in terms_of(text).items():
        assert tuple(split(term)) == entries[0].source_forms[0]
        assert min(entry.together for entry in entries) > 0
        assert sum(entry.score for entry in entries) < 1
    headwords = [entry for entry in find_headwords(text)[0] if entry.rank == 1]
    forms = [form for headword in headwords for form in headword.forms.split()]
    words = {word for word in text.source.words if word[0].isalpha()}
    translated = text.link_counts @ ~text.target.is_punctuation
    assert len(forms) == len(set(forms))
    assert words & set(compress(text.source.words, translated)) <= set(forms) <= words


def test_glossaries_of_both_layouts_are_read(write):
    table = write("terms.csv", 'id,sourceString,targetString\n1,"Hard disk, new",Platte\n')
    lists = write("a.terms", "[('work item', 'wrong', 'Workitem')]\n\n[]\n")
    assert list(term_table.read_glossary(table)) == [("Hard disk, new", "Platte")]
    assert list(term_table.read_glossary(lists)) == [("work item", "Workitem")]
    for name, content in [("b.csv", "a,b\n1,2\n"), ("b.terms", "[(1,\n"), ("c.terms", "7\n")]:
        with pytest.raises(LexbridgeError, match=name):
            list(term_table.read_glossary(write(name, content)))


def test_the_table_counts_only_gold_terms_that_the_text_bears_out(write, tmp_path):
    english, german, glossary = manual_files(300, Random(0))
    glossary += ["solid state,Festkörper", "the folder,nirgends"]
    files = [write("en.txt", "\n".join(english)), write("de.txt", "\n".join(german))]
    config, scores, table = load_config({}), tmp_path / "manual.json", tmp_path / "terms.csv"
    term_table.score(
        ["en", "de"],
        config.language_defaults.tokenizing,
        config.aligner,
        10,
        config.data_seed,
        files,
        [write("terms.csv", "\n".join(glossary))],
        scores,
    )
    term_table.table({"synthetic_verses": 300}, [scores], files, table)
    rows = {row["method"]: row for row in csv.DictReader(table.read_text().splitlines())}
    assert {row["gold_terms"] for row in rows.values()} == {"6"}
    assert float(rows["lexbridge"]["found"]) == pytest.approx(100 * 5 / 6, abs=0.01)  # no check-in
    assert float(rows["lexbridge"]["translated"]) == 100
    assert 0 < float(rows["frequency"]["found"]) <= 100
