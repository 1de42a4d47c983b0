"""From a session's failures to fixes, and to the project's history of what fails and how."""

from collections.abc import Collection, Sequence

from ..learning.fixes import Fix, fixes_in, same_fix
from ..learning.fixes.history import company_in, stumbles_in, working_in
from ..learning.fixes.runs import run_of
from ..learning.fixes.symptoms import symptoms_of
from ..memory.forgetting.refounding import FIX_TRIGGERS
from ..memory.lifecycle import IMPORTANCE, add_memory, claim_derived, reinforce, revive
from ..model import identity
from ..model.memory_types import FIX
from ..model.records import Origin, Record
from ..model.signatures import ANYWHERE, PLACE, Symptoms, is_exact
from ..store import fixes as stored
from ..store.database import Database, transaction
from ..store.forgetting.evidence import tie_to_files
from ..store.habits import add_habits
from ..store.records import get_record, update_record
from ..store.sources import add_sources
from .context import Consolidation

WORTH_OF_RECURRING = 0.2


def learn_fixes(
    run: Consolidation, project: int, session: Sequence[Record], new: set[str], settled: Collection[str] = ()
) -> list[Fix]:
    """Stores the session's fixes, unless their evidence is `settled`, and revives those of `new` errors."""
    wrapping = stored.wrapping_in(run.db, project)
    fixes = fixes_in(session, wrapping)
    runs = (run_of(each) for each in session if each.id in new)
    failures = [symptoms_of(each, wrapping) for each in runs if each and each.failed]
    with transaction(run.db):
        for match in (
            each for symptoms in failures for each in stored.fixes_for(run.db, symptoms, [project])
        ):
            run.done["revived"] += revive(run.db, match.id, "its error occurred again", run.now)
        for fix in fixes:
            if claim_fix(run.db, project, fix) and not (
                fix.failure.id in settled or fix.evidence.id in settled
            ):
                run.done[add_fix(run.db, project, fix, run.now)] += 1
    return fixes


def note_failures(
    db: Database, project: int, session_id: int, session: Sequence[Record], fixes: list[Fix]
) -> None:
    """Adds to a session's habits which errors it saw together, and which commands it stumbled over."""
    rows = [(stored.COMPANY, line, {"cause": cause}) for line, cause in sorted(company_in(session))]
    for each in stumbles_in(session, fixes, stored.wrapping_in(db, project)):
        rows.append((stored.STUMBLE, each.key, {"record": each.record.id, "outdated_by": each.outdated_by}))
    if session:
        stored.outdate_stumbles(db, project, working_in(session), session[0].time.timestamp())
    add_habits(db, project, session_id, rows)


def claim_fix(db: Database, project: int, fix: Fix) -> bool:
    return claim_derived(db, _id_of(fix), project, fix.sources)


def add_fix(db: Database, project: int, fix: Fix, now: float) -> str:
    """Stores a fix, or reinforces the one that has the same remedy, and returns which of the two it did."""
    places = [each.removeprefix(PLACE) for each in fix.signatures if each.startswith(PLACE)]
    marks = [each for each in fix.signatures if not each.startswith((PLACE, ANYWHERE))]
    for match in stored.fixes_for(db, Symptoms(marks, places), [project]):
        if same_fix((same := get_record(db, match.id)).text, fix.text):
            add_sources(db, same.id, fix.sources, founding=False)
            reinforce(db, same.id, "it worked again", fix.evidence.id, now, lasting=False)
            triggers = list(dict.fromkeys([*same.triggers, *fix.triggers]))[:FIX_TRIGGERS]
            worth = max(same.importance, min(IMPORTANCE, same.importance + WORTH_OF_RECURRING))
            update_record(db, same.id, triggers=triggers, importance=round(worth, 2))
            # Its words stay those of the first error, so another one is only of the same kind.
            stored.add_signatures(db, same.id, (each for each in marks if not is_exact(each)))
            return "reinforced"
    wording = {"title": fix.title, "text": fix.text, "files": list(fix.files), "importance": fix.worth}
    cause = "its error went away after a change"
    add_memory(
        db, _id_of(fix), cause, fix.sources, project=project, type=FIX, origin=Origin.OBSERVED, **wording
    )
    tie_to_files(db, _id_of(fix))
    stored.add_signatures(db, _id_of(fix), fix.signatures)
    return "fixes"


def _id_of(fix: Fix) -> str:
    return identity.record_id("remedy", fix.failure.id, fix.signatures[0])
