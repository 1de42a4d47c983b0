from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.shared.model.errors import InvalidInput
from afterword.shared.text.analysis import index_terms, query_terms
from afterword.shared.text.entities import entities_in
from afterword.shared.text.moments import span_of
from afterword.shared.text.periods import period_in

NOW = datetime(2026, 6, 17, 15, 30, tzinfo=UTC)  # a Wednesday


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("call parseHookInput first", "parseHookInput"),
        ("call parseHookInput first", "parse_hook_input"),
        ("call parseHookInput first", "hook input"),
        ("class HTTPServerError", "http server"),
        ("see src/billing/invoice.py:41", "invoice.py"),
        ("see src/billing/invoice.py:41", "src/billing/invoice.py"),
        ("os.path.join(a, b)", "join"),
        ("git push --force-with-lease", "--force-with-lease"),
        ("error TS2345: bad argument", "ts2345"),
        ("commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "9fceb02"),
        ("commit 9fceb02d0ae598e95dc970b74767f19372d61af8", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
        ("the migrations were running", "migration runs"),
        ("Le café de Zoë", "cafe zoe"),
        ("Le cafe\u0301", "café"),
        ("Maria’s laptop", "Maria"),
        ("ＦＵＬＬ width", "full"),
        ("std::vector<int>", "vector"),
    ],
)
def test_every_term_of_the_query_is_a_term_of_the_text(stored, query):
    assert set(query_terms(query)) <= set(index_terms(stored))
    assert query_terms(query)


def test_stop_words_count_only_when_there_is_nothing_else():
    assert list(query_terms("what is the plan?")) == ["plan"]
    assert list(query_terms("OR")) == ["or"]


def test_c_and_its_successors_are_told_apart():
    assert "c++" in query_terms("C++")
    assert "c++" not in index_terms("plain C and C#")


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=60))
def test_any_text_finds_itself_and_no_term_holds_a_space(text):
    assert set(query_terms(text)) <= set(index_terms(text))
    assert all(term.split() == [term] for term in index_terms(text))


def test_entities_are_of_five_kinds():
    text = "`npm run build`, npm install left-pad: TypeError in parseHeader, ECONNREFUSED EVERY time"
    assert entities_in(text, ["src/Http.ts"]) >= {
        "file:http.ts",
        "command:npm run build",
        "package:left-pad",
        "symbol:parseheader",
        "error:typeerror",
        "error:econnrefused",
    }
    assert "error:every" not in entities_in(text, [])


@pytest.mark.parametrize(
    ("query", "first", "days"),
    [
        ("what broke yesterday?", "2026-06-16", 1),
        ("the deploy last week", "2026-06-08", 7),
        ("this month", "2026-06-01", 30),
        ("decided in March", "2026-03-01", 31),
        ("decided in October", "2025-10-01", 31),
        ("on 3rd May 2024", "2024-05-03", 1),
        ("May 3, 2024", "2024-05-03", 1),
        ("on 2026-02-01", "2026-02-01", 1),
        ("three days ago", "2026-06-14", 1),
        ("last Friday", "2026-06-12", 1),
        ("last weekend", "2026-06-13", 2),
        ("in 2024", "2024-01-01", 366),
    ],
)
def test_periods_are_counted_from_when_the_question_is_asked(query, first, days):
    period = period_in(query, NOW)
    assert (period.start.date().isoformat(), period.end - period.start) == (first, timedelta(days))


@pytest.mark.parametrize(
    "query",
    [
        "it may fail",
        "march the cursor",
        "logs/2026-02-01.txt",
        "2026-02-31",
        "port 2024",
        "today.py",
    ],
)
def test_what_only_looks_like_a_date_is_no_period(query):
    assert period_in(query, NOW) is None


@pytest.mark.parametrize("moment", ["2026-03-05", "5 March 2026", "2026/03/05", "20260305", date(2026, 3, 5)])
def test_a_day_is_whole_however_it_is_spelled(moment):
    start, end = span_of(moment, NOW)
    assert (start, end - start) == (datetime(2026, 3, 5).astimezone(), timedelta(1))


def test_a_bound_may_be_an_age_or_an_instant():
    assert span_of("7d", NOW)[0] == NOW - timedelta(7)
    assert span_of("2 weeks ago", NOW)[0] == NOW - timedelta(14)
    assert span_of("2026-03-05T10:00:00+02:00", NOW)[0] == datetime(2026, 3, 5, 8, tzinfo=UTC)


@pytest.mark.parametrize("moment", ["03/04/2026", "soon", ""])
def test_an_unclear_bound_is_refused(moment):
    with pytest.raises(InvalidInput):
        span_of(moment, NOW)


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="xqZ7 _-./':+#(,→’é\u0301ж连\u00a0", max_size=40))
def test_a_text_has_the_terms_by_which_it_is_asked_for(text):
    assert set(query_terms(text)) <= set(index_terms(text))
