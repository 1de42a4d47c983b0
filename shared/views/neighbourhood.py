"""The part of the graph around one record, file or error, small enough to draw."""

import re
from collections import Counter, defaultdict

from ..learning.fixes import signatures
from ..model.events import ObservationType, Outcome
from ..model.records import Kind
from ..model.signatures import Symptoms
from ..protocol.pages import FindFiles, Graph, Mentioned, NamedFile, Neighbourhood
from ..search.filtering import same_file
from ..search.keywords.reader import KeywordReader
from ..store.fixes import fixes_for
from ..store.projects import GENERAL_ID
from ..store.reading import holdings
from ..store.reading.stories import source_seqs
from ..store.reading.tracked import TrackedRecord, find_tracked, tracked_by_seq
from ..store.records import seq_of
from ..text.compress import files_named
from ..text.entities import entities_in, file_entity
from ..text.paths import path_within
from .context import ReadContext

RECORDS, ENTITIES = 12, 10
_CONSIDERED = 60
_NAMINGS_READ = 5_000
_KINDS = ("file", "error", "symbol", "command", "package")


def neighbourhood(context: ReadContext, request: Graph) -> Neighbourhood | None:
    db, scopes, focus = context.db, context.scopes, context.scrubber.text(request.focus)
    context.engine.indexes.refresh()
    if not (keywords := context.engine.indexes.keywords):
        return None
    fixes = [fix.id for fix in fixes_for(db, Symptoms(signatures(focus)), scopes)]
    if centre := find_tracked(db, request.focus.lower()) or (find_tracked(db, fixes[0]) if fixes else None):
        direct = [*(seq_of(db, fix) for fix in fixes[1:]), *source_seqs(db, centre.id, RECORDS // 2)]
        seqs = [centre.seq, *direct, *context.engine.linked(centre.seq, scopes, 2 * RECORDS)]
        found = sorted(tracked_by_seq(db, seqs), key=lambda each: seqs.index(each.seq))
        middle, chosen = centre.id, _distinct(found)[: RECORDS + 1]
    else:
        direct, middle = [], _entity_named(focus, keywords, scopes)
        found = tracked_by_seq(db, keywords.mentioning_first_memories(middle, scopes, _CONSIDERED).tolist())
        found.sort(key=lambda each: (each.kind is Kind.OBSERVATION, -each.importance, -each.seconds))
        chosen = _distinct(found)[:RECORDS]
    if not chosen:
        return None
    mentioned = keywords.entities_of([each.seq for each in chosen])
    shared = Counter(entity for entities in mentioned.values() for entity in entities)
    own = mentioned.get(centre.seq, []) if centre else []
    linking = [each for each, count in shared.items() if count > 1 or each in (middle, *own)]
    linking.sort(key=lambda each: (each != middle, each not in own, -shared[each], each))
    drawn = linking[:ENTITIES]
    edges = [
        (each.id, entity) for each in chosen for entity in mentioned.get(each.seq, ()) if entity in drawn
    ]
    joined = {one for one, _ in edges}
    edges += [(middle, each.id) for each in chosen[1:] if each.seq in direct or each.id not in joined]
    return Neighbourhood(
        centre=middle,
        records=[*chosen],
        total=0 if centre else keywords.degree(middle, scopes),
        mentions=[Mentioned(entity=each, name=_as_spelled(each, chosen)) for each in drawn],
        edges=edges,
    )


def files(context: ReadContext, request: FindFiles) -> list[NamedFile]:
    context.engine.indexes.refresh()
    entity, keywords = file_entity(context.scrubber.text(request.path)), context.engine.indexes.keywords
    scopes = [each for each in context.scopes if each != GENERAL_ID]
    seqs = keywords.mentioning({entity: 1}, scopes, _NAMINGS_READ)[0].tolist() if keywords and scopes else []
    edited_in: defaultdict[str, list[int]] = defaultdict(list)
    spoken_of: dict[str, list[int]] = {}
    for row in holdings.files_of(context.db, seqs):
        if file_entity(row["file"]) == entity:
            path = path_within(row["file"], row["root"])
            if row["tool"] or row["type"] == ObservationType.COMMIT:
                is_edit = row["type"] == ObservationType.FILE_EDIT and row["outcome"] == Outcome.SUCCESS
                edited_in[path] += [row["session"]] * is_edit
            else:  # people give only the end of a path
                spoken_of[path] = []
    unseen = {
        path: none for path, none in spoken_of.items() if not any(same_file(path, each) for each in edited_in)
    }
    found = (
        NamedFile(path=path, edits=len(sessions), sessions=len(set(sessions)))
        for path, sessions in (edited_in | unseen).items()
    )
    return sorted(found, key=lambda each: (-each.edits, each.path))


def _as_spelled(entity: str, records: list[TrackedRecord]) -> str:
    """Finds an entity's own spelling, since the index has it in small letters and without underscores."""
    kind, _, name = entity.partition(":")
    if kind == "file":
        return next((path for each in records for path in each.files if file_entity(path) == entity), name)
    pattern = re.compile(("_*" if kind == "symbol" else "").join(map(re.escape, name)), re.IGNORECASE)
    return next((found[0] for each in records if (found := pattern.search(each.text))), name)


def _distinct(records: list[TrackedRecord]) -> list[TrackedRecord]:
    """Returns only the first of any records that would be drawn alike."""
    first: dict[object, TrackedRecord] = {}
    for record in records:
        first.setdefault((record.kind, record.title, record.outcome), record)
    return list(first.values())


def _entity_named(focus: str, keywords: KeywordReader, scopes: list[int]) -> str:
    """Returns the entity that the user most likely means, such as `file:app.py` for a path."""
    name = focus.strip().lower()
    spellings = (name, name.replace("_", ""))
    guesses = [name, file_entity(name), *(f"{kind}:{each}" for kind in _KINDS for each in spellings)]
    named = entities_in(focus, files_named(focus, None))
    guesses += sorted(named, key=lambda each: not each.startswith("error:"))
    return next((each for each in guesses if keywords.degree(each, scopes)), name)
