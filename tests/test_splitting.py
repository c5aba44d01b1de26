"""Sentences in many scripts. The sample text is model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexbridge.corpus.splitting import sentence_spans


def split_sentences(text, language):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Smith paid 3.50 dollars, e.g. on Jan. 5. |Then he left."),
        ("en", 'He said, "Go home. |Now." |"Why?" she asked. |(It rained. |We stayed.) |Good.'),
        ("en", "1. Open file.Name in Vue.js. |Then J. R. Smith agrees."),
        ("fr", "« Viens ! » dit-il. |« Non. » |M. Dupont est là ? |Oui."),
        ("deu", "Am 3. Mai kam er. |„Gut.“ |»Wer?« |Sie."),
        ("zh-CN", "他说：“你好。|走吧。”|“好吗？”|2018年他走了。"),
        ("ja", "「行こう。」と彼は言った。|はい。"),
        ("th", "เมื่อวานนี้ฉันไปตลาดกับแม่ตั้งแต่เช้า |วันนี้อากาศดีมากพวกเราจึงไปเดินเล่น ที่สวน"),
        ("hi", "यह घर है। |वह डॉ. राम है।"),
        ("am", "ሰላም ነው። |እንዴት ነህ፧ |ደህና፡፡ |እሺ"),
        ("ar", "كيف حالك؟ |أنا بخير، شكرا. |نعم"),
        ("hy", "Բարև։ |Ինչպե՞ս ես։ |Լավ եմ։"),
        ("ka", "ეს NASA არის. |ის სახლია."),
        ("km", "សួស្តី។ |បាទ។"),
        ("x-mine", "Bw. Juma alikuja. |Aliondoka."),
        ("source", "no capitals here. |nor here."),
    ],
)
def test_sentences(language, marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert split_sentences(marked.replace("|", ""), language) == expected


def test_a_bar_typed_for_a_danda_ends_a_sentence():
    assert split_sentences("यह घर है| वह आया | A | B", "hi") == ["यह घर है|", "वह आया |", "A | B"]


def test_a_long_paragraph_is_cut_alike_throughout():
    sentences = ["Dr. Smith came home.", "It was late."] * 400
    assert split_sentences(" ".join(sentences), "en") == sentences


@settings(max_examples=150, deadline=None)
@given(st.text("aB1.?。។\"'“”«»() \n\u00a0\ud800😀ก", max_size=30), st.sampled_from(["en", "ja"]))
def test_no_character_is_lost_or_changed(text, language):
    rest = text
    for sentence in split_sentences(text, language):
        assert sentence and rest.lstrip().startswith(sentence)
        rest = rest.lstrip().removeprefix(sentence)
    assert not rest.strip()
