"""The handlers of writes, which the dedup pool runs with a `RequestContext`."""

from ...shared.memory import (
    curating,
    documents,
    episodes,
    feedback,
    refining,
    synthesis,
    undoing,
    upkeep,
    writes,
)
from ...shared.memory.commits import histories, storing
from ...shared.memory.feedback import note_recalled
from ...shared.memory.forgetting import forget
from ...shared.memory.projects import regrouping
from ...shared.portable import merging
from .. import retrying
from . import Handlers

WRITES = Handlers(
    writes.remember,
    writes.observe,
    writes.edit,
    writes.update,
    writes.archive,
    writes.confirm,
    writes.pin,
    writes.set_triggers,
    curating.curate,
    undoing.undo,
    forget.forget,
    feedback.rate,
    feedback.note_served,
    feedback.note_told,
    feedback.pause,
    feedback.resume,
    note_recalled,
    episodes.start,
    episodes.close,
    synthesis.apply_decision,
    refining.refine,
    regrouping.add,
    regrouping.rename,
    regrouping.merge,
    regrouping.move,
    regrouping.split,
    regrouping.accept_marker,
    regrouping.confirm,
    merging.merge,
    documents.apply_changes,
    storing.store_commits,
    histories.finish_reading,
    upkeep.consolidate,
    upkeep.reindex,
    retrying.retry,
)
