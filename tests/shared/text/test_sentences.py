from afterword.shared.text.sentences import sentences_in


def test_sentences_do_not_end_inside_code_quotations_or_abbreviations():
    first = 'Use v1.2, e.g. `a. b` or "Done. Bye" in app.py.'
    assert sentences_in(f"{first} Why? 好的。再见") == [first, "Why?", "好的。", "再见"]


def test_a_line_end_ends_a_sentence_and_blank_lines_are_none():
    assert sentences_in("Steps\n\n  - build it\r\nDone. \n") == ["Steps", "- build it", "Done."]
