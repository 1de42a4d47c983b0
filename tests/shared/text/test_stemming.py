from afterword.client.passages import stems


def test_a_passage_is_found_by_what_the_forms_of_each_word_begin_with():
    words = stems("the queries of a database, and caching the uses of migrations")
    assert words == ["quer", "databas", "cach", "uses", "migrat"]
