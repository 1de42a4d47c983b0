-- Times are seconds since the epoch.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO meta VALUES ('consolidated_at', strftime('%s', 'now'));

-- A row with an owner is that author's personal scope, within the project that it names.
-- A row within another that has no owner holds no records. It is a name that the project used to have.
CREATE TABLE projects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    within INTEGER REFERENCES projects,
    owner TEXT,
    first_name TEXT,                            -- if it was renamed: ids are still derived from this
    joined_origins TEXT NOT NULL DEFAULT '[]',  -- JSON: remotes that the user said belong together
    markers_before REAL                         -- any marker older than this may name it
);
CREATE INDEX projects_by_owner ON projects (owner, within) WHERE owner IS NOT NULL;
-- Each row of `projects`, with the id and the name of the project that users know it as.
CREATE VIEW scopes AS SELECT p.id, known.id AS project, known.name, p.owner
    FROM projects p JOIN projects known ON known.id = coalesce(p.within, p.id);
INSERT INTO projects (id, name) VALUES (0, 'general');

-- The folders and remotes by which a project is recognised. `recognition.Checkout` explains the columns.
CREATE TABLE checkouts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects,
    by_marker INTEGER NOT NULL,
    machine TEXT,
    folder TEXT,
    origin TEXT,
    earlier_origin TEXT,
    first_commit TEXT,
    made_at REAL,
    seen_at REAL
);
CREATE INDEX checkouts_by_project ON checkouts (project);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects,
    agent TEXT NOT NULL,
    name TEXT NOT NULL,  -- the source's own id
    root TEXT,
    ended_at REAL,
    forgotten_at REAL,                      -- events up to then are kept out
    unlearned INTEGER NOT NULL DEFAULT 0,   -- changes since consolidation last read it
    learned_to INTEGER NOT NULL DEFAULT 0,  -- the last `seq` that it saw
    episode TEXT,                           -- stays set if that record is forgotten
    active_at REAL,                         -- the time of its last observation; a trigger keeps it
    author TEXT,
    machine TEXT,                           -- where `root` is, if not on the store's own
    first_project TEXT,                     -- if it was moved: the first name of the project it began in
    branch TEXT,                            -- the last that it was seen on
    UNIQUE (name, agent, project)
);
CREATE INDEX sessions_by_activity ON sessions (project, active_at);
CREATE INDEX sessions_unlearned ON sessions (unlearned) WHERE unlearned > 0;

-- How far each live session's transcript has been read.
CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions,
    resume_at INTEGER NOT NULL DEFAULT 0,  -- bytes
    size_read INTEGER NOT NULL DEFAULT 0,
    due INTEGER NOT NULL DEFAULT 0,        -- turns that ended since it was last read
    seen_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX transcripts_due ON transcripts (due) WHERE due > 0;

-- `seq` names one wording of a record and is never reused: an edit moves the record to a new
-- `seq`, so the indexes only ever add and remove. `id` is what users see, and stays.
CREATE TABLE records (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL REFERENCES projects,
    session INTEGER REFERENCES sessions,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    time REAL NOT NULL,
    stored_at REAL NOT NULL,
    outcome TEXT,
    importance REAL NOT NULL,
    speaker TEXT,
    chars INTEGER NOT NULL,
    asks INTEGER NOT NULL,  -- whether it ends with a question
    ref TEXT,
    tool TEXT,
    command TEXT,
    action BLOB,  -- digests that tell a repeat
    result BLOB,
    count INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'current',  -- only current records are in the indexes
    state_at REAL,
    replaced_by TEXT,
    origin TEXT,
    stated_at REAL NOT NULL,  -- when it was last said, which decides what supersedes what
    used_at REAL NOT NULL,    -- when it was stored or last used, which its age counts from
    expires_at REAL,
    lasting INTEGER NOT NULL DEFAULT 0,    -- saved, confirmed or restated by the user
    pinned INTEGER NOT NULL DEFAULT 0,
    guard INTEGER NOT NULL DEFAULT 0,      -- it stops a call that its triggers match
    stale INTEGER NOT NULL DEFAULT 0,
    unweighed INTEGER NOT NULL DEFAULT 0,  -- not yet compared by meaning with other memories
    triggers TEXT NOT NULL DEFAULT '[]',   -- JSON
    metadata TEXT NOT NULL,  -- JSON
    files TEXT NOT NULL,     -- JSON
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    left_out TEXT NOT NULL,
    author TEXT  -- if it is NULL, its session's
);
-- Holds all that ranking needs, so that a project loads without reading its text.
CREATE INDEX records_by_project ON records
    (project, seq, state, session, time, kind, type, outcome, chars, asks, speaker);
CREATE INDEX records_with_metadata ON records (seq, metadata) WHERE metadata != '{}';
CREATE INDEX records_by_kind ON records (kind, project, time);
CREATE INDEX records_with_triggers ON records (project) WHERE triggers != '[]' AND state = 'current';
CREATE INDEX records_unweighed ON records (seq) WHERE unweighed;
CREATE INDEX records_replaced ON records (replaced_by) WHERE replaced_by IS NOT NULL;
CREATE INDEX records_archived ON records (state_at) WHERE state = 'archived';
CREATE INDEX episodes_by_session ON records (session) WHERE kind = 'episode';
CREATE INDEX unimportant_observations ON records (used_at)
    WHERE kind = 'observation' AND state = 'current' AND importance < 0.5;
CREATE INDEX records_by_session ON records (session, time);
CREATE INDEX records_by_action ON records (session, action, time) WHERE action IS NOT NULL;
CREATE INDEX edits_by_session ON records (session, time) WHERE type = 'file_edit' AND outcome = 'success';
CREATE INDEX redacted_records ON records (project) WHERE instr(text, '[REDACTED:');

-- The observations of each hour since the epoch, so that an overview need not count them.
CREATE TABLE activity (
    project INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (project, hour)
) WITHOUT ROWID;
CREATE TRIGGER an_observation_counts AFTER INSERT ON records
WHEN new.kind = 'observation' AND new.type != 'commit' BEGIN
    INSERT INTO activity VALUES (new.project, CAST(new.time / 3600 AS INTEGER), 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
    UPDATE sessions SET active_at = new.time WHERE id = new.session AND coalesce(active_at < new.time, 1);
END;
CREATE TRIGGER an_observation_counts_no_more AFTER DELETE ON records
WHEN old.kind = 'observation' AND old.type != 'commit' BEGIN
    UPDATE activity SET count = count - 1 WHERE project = old.project AND hour = CAST(old.time / 3600 AS INTEGER);
END;

-- A record's earlier wordings.
CREATE TABLE versions (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    text TEXT NOT NULL,
    replaced_at REAL NOT NULL
);
CREATE INDEX versions_by_record ON versions (record);

-- What a memory or an episode was derived from. Its text quotes the founding sources.
CREATE TABLE sources (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    source TEXT NOT NULL,
    founding INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (record, source)
) WITHOUT ROWID;
CREATE INDEX sources_by_source ON sources (source);

-- The errors that each fix answers.
CREATE TABLE signatures (
    signature TEXT NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    PRIMARY KEY (signature, record)
) WITHOUT ROWID;
CREATE INDEX signatures_by_record ON signatures (record);

-- The files and symbols that a memory names, and whether each was ever seen in the checkout.
CREATE TABLE anchors (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    anchor TEXT NOT NULL,
    seen INTEGER NOT NULL,
    PRIMARY KEY (record, anchor)
) WITHOUT ROWID;

-- The days since the epoch on which a memory was of use.
CREATE TABLE recalls (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    day INTEGER NOT NULL,
    PRIMARY KEY (record, day)
) WITHOUT ROWID;

-- Pairs of current memories that may contradict each other.
CREATE TABLE conflicts (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    other TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    PRIMARY KEY (record, other)
) WITHOUT ROWID;
CREATE INDEX conflicts_by_other ON conflicts (other);

-- What each session did: its checks, edited files and command sequences.
CREATE TABLE habits (
    project INTEGER NOT NULL,
    session INTEGER NOT NULL,
    what TEXT NOT NULL,
    value TEXT NOT NULL,
    count INTEGER NOT NULL,
    detail TEXT NOT NULL  -- JSON
);
CREATE INDEX habits_by_value ON habits (project, what, value);
CREATE INDEX habits_by_session ON habits (session);

-- Every change to a memory. It outlives the memory, so it holds ids and never text.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    record TEXT NOT NULL,
    action TEXT NOT NULL,
    cause TEXT NOT NULL,
    other TEXT
);
CREATE INDEX audit_by_record ON audit (record);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit BEGIN SELECT raise(ABORT, 'append-only'); END;
CREATE TRIGGER audit_is_never_cut BEFORE DELETE ON audit BEGIN SELECT raise(ABORT, 'append-only'); END;

-- Each time that a channel put something into an agent's context, in time. A compaction is a row too.
CREATE TABLE injections (
    id TEXT PRIMARY KEY,
    time REAL NOT NULL,
    session INTEGER NOT NULL REFERENCES sessions,
    subagent TEXT NOT NULL,
    channel TEXT NOT NULL,
    chars INTEGER NOT NULL,
    ref TEXT  -- the tool call that it came with, or else the hook point
) WITHOUT ROWID;
CREATE INDEX injections_by_session ON injections (session, time);

-- The records in each. One that is `exploring` had the slot kept for the little rated.
CREATE TABLE serves (
    injection TEXT NOT NULL REFERENCES injections ON DELETE CASCADE,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    exploring INTEGER NOT NULL,
    PRIMARY KEY (injection, record)
) WITHOUT ROWID;
CREATE INDEX serves_by_record ON serves (record);

-- Whether a record helped. Rows are only added; of one session's, the last stated one counts, else the inferred.
CREATE TABLE ratings (
    id TEXT PRIMARY KEY,
    time REAL NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    session INTEGER REFERENCES sessions,
    rating TEXT NOT NULL,
    inferred INTEGER NOT NULL,
    evidence TEXT NOT NULL  -- a line of text or, if inferred, the id of an observation
) WITHOUT ROWID;
CREATE INDEX ratings_by_record ON ratings (record);
CREATE INDEX ratings_by_session ON ratings (session);

CREATE TRIGGER feedback_goes_with_its_session AFTER UPDATE OF forgotten_at ON sessions BEGIN
    DELETE FROM injections WHERE session = new.id;
    DELETE FROM ratings WHERE session = new.id;
END;

-- When capture or a channel was switched off. A past pause still keeps its events out of an import.
CREATE TABLE pauses (
    project INTEGER REFERENCES projects,  -- NULL for all
    what TEXT NOT NULL,
    since REAL NOT NULL,
    until REAL,
    author TEXT
);

-- The episodes that an agent started. Each covers its session's observations between the two times.
CREATE TABLE goals (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    started_at REAL NOT NULL,
    closed_at REAL
) WITHOUT ROWID;

-- The episodes that an agent has drawn lessons from. One that goes on past `covers` is due again.
CREATE TABLE syntheses (
    episode TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    covers REAL NOT NULL
) WITHOUT ROWID;

CREATE TRIGGER an_episode_that_is_gone_is_no_source AFTER DELETE ON records WHEN old.kind = 'episode' BEGIN
    DELETE FROM sources WHERE source = old.id;
END;

-- The commits of a project's repositories. Each one's message and files are a record of the type `commit`.
CREATE TABLE commits (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    hash TEXT NOT NULL,                  -- the latest of its `commit_hashes`
    reason REAL NOT NULL,                -- from 0 to 1: how far its message says why
    made_in INTEGER REFERENCES sessions, -- the session that made it
    reverted_by TEXT,                    -- the record of the commit that took it back
    changed INTEGER NOT NULL,            -- how many files it changed, if that is known
    is_revert INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX commits_by_session ON commits (made_in) WHERE made_in IS NOT NULL;
CREATE INDEX reverting_commits ON commits (record) WHERE is_revert;
CREATE INDEX committing_commands ON records (project, time) WHERE instr(command, 'commit');

-- A rebase or a cherry-pick gives a commit another hash. It goes when no branch holds any of them.
CREATE TABLE commit_hashes (
    hash TEXT NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    committed_at REAL NOT NULL,
    clone TEXT,  -- the last that it was read from
    PRIMARY KEY (hash, record)
) WITHOUT ROWID;
CREATE INDEX hashes_by_record ON commit_hashes (record);

-- How far each clone's history has been read. Without its row, it is only read again.
CREATE TABLE histories (
    project INTEGER NOT NULL,
    clone TEXT NOT NULL,   -- a digest of where it is and when it was made
    tips TEXT NOT NULL,    -- JSON: the hashes up to which all was read
    extent TEXT NOT NULL,  -- a digest of what bounded it: the limit, and where a shallow clone ends
    read_at REAL NOT NULL,
    PRIMARY KEY (project, clone)
) WITHOUT ROWID;

-- The files that each commit changed, from the root of the checkout.
CREATE TABLE commit_files (
    path TEXT NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    earlier_path TEXT,  -- if the commit renamed it
    PRIMARY KEY (path, record)
) WITHOUT ROWID;
CREATE INDEX commit_files_by_record ON commit_files (record);

-- Sessions are divided into stretches, one for each subject. These tables are derived, and hold no text.
CREATE TABLE stretches (
    opener TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,  -- its first turn
    until REAL NOT NULL,    -- the time of its last turn
    settled REAL NOT NULL,  -- from 0 to 1: how surely something was decided or found out in it
    amends TEXT,            -- the opener of the stretch before it on the same subject
    vector BLOB             -- of its outcome, as in `embeddings`; it goes with any turn that it may reflect
);
CREATE INDEX stretches_amending ON stretches (amends) WHERE amends IS NOT NULL;

CREATE TABLE stretch_turns (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    part TEXT NOT NULL,     -- what it did there, such as `refused`
    weight REAL NOT NULL,   -- that of its weightiest passage
    passages TEXT NOT NULL  -- JSON: the start, the end and the weight of each sentence
) WITHOUT ROWID;
CREATE INDEX turns_by_stretch ON stretch_turns (stretch);

-- The files that each stretch is about.
CREATE TABLE stretch_files (
    file BLOB NOT NULL,  -- a digest of the path, as far as the stretch gives it
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    weight REAL NOT NULL,  -- from 0 to 1: how far what was settled is about this file
    PRIMARY KEY (file, stretch)
) WITHOUT ROWID;
CREATE INDEX files_by_stretch ON stretch_files (stretch);

-- The sessions whose stretches are missing or out of date, though nothing in them is new.
CREATE TABLE undivided (session INTEGER PRIMARY KEY);
CREATE TRIGGER a_reworded_turn_is_read_again AFTER UPDATE OF text ON records
WHEN new.text != old.text AND new.id IN (SELECT record FROM stretch_turns) BEGIN
    UPDATE stretch_turns SET weight = 0, passages = '[]' WHERE record = new.id;
    UPDATE stretches SET vector = NULL
    WHERE opener = (SELECT stretch FROM stretch_turns WHERE record = new.id);
    INSERT OR IGNORE INTO undivided VALUES (new.session);
END;
CREATE TRIGGER a_deleted_turn_leaves_no_vector AFTER DELETE ON stretch_turns BEGIN
    UPDATE stretches SET vector = NULL WHERE opener = old.stretch AND vector IS NOT NULL;
END;

-- The knowledge base's files, as they were last read.
CREATE TABLE documents (
    id TEXT PRIMARY KEY,  -- a digest of its path
    path TEXT NOT NULL,   -- within the home folder
    project INTEGER NOT NULL REFERENCES projects,
    stamp TEXT NOT NULL,  -- JSON: its size and times
    problem TEXT          -- why it could not be used
) WITHOUT ROWID;

CREATE TABLE sections (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    document TEXT NOT NULL REFERENCES documents,
    position INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sections_by_document ON sections (document, position);

-- Runs of consolidation that are asked for or due.
CREATE TABLE runs (delivery TEXT PRIMARY KEY, queued_at REAL NOT NULL, options TEXT NOT NULL, reply_key TEXT);

-- The calls that were folded into a record.
CREATE TABLE repeats (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    session INTEGER NOT NULL,
    time REAL NOT NULL,
    ref TEXT,
    own_id TEXT NOT NULL  -- its id, should it have to be unfolded
);
CREATE INDEX repeats_by_record ON repeats (record);
CREATE INDEX repeats_by_session ON repeats (session, time);

-- Every event and write seen so far. A row whose record is gone is its tombstone.
CREATE TABLE identities (
    key BLOB NOT NULL,
    project INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (key, project)
) WITHOUT ROWID;

-- How often each channel has delivered the same words in a session.
CREATE TABLE occurrences (key BLOB PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

-- Each `seq` that is no longer current, in order, for readers that keep records in memory.
CREATE TABLE removals (id INTEGER PRIMARY KEY AUTOINCREMENT, seq INTEGER NOT NULL);

-- The keyword index's undone work. A row with a reply key is a receipt, sent once all before it is searchable.
CREATE TABLE index_queue (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    urgent INTEGER NOT NULL,
    queued_at REAL NOT NULL,
    seq INTEGER,
    reply_key TEXT,
    reply TEXT
);
CREATE INDEX index_queue_order ON index_queue (urgent DESC, id);

CREATE TABLE embed_queue (
    seq INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
    urgent INTEGER NOT NULL,
    queued_at REAL NOT NULL,
    priority REAL NOT NULL DEFAULT 0  -- the highest goes first; that of a commit is below 0
);
CREATE INDEX embed_queue_order ON embed_queue (urgent, priority, seq);

-- One vector for each distinct chunk of text: little-endian float16, of unit length.
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY,
    model TEXT NOT NULL,
    hash BLOB NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (model, hash)
);

-- The chunks of each record, under the model named in `meta`.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL,
    seq INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
    embedding INTEGER NOT NULL REFERENCES embeddings
);
CREATE INDEX pieces_by_project ON pieces (project, id);
CREATE INDEX pieces_by_record ON pieces (seq);
CREATE INDEX pieces_by_embedding ON pieces (embedding);

-- The FAISS files. Each holds a project's chunks in a range of ids; later ones are read from here.
CREATE TABLE segments (
    file TEXT PRIMARY KEY,
    project INTEGER NOT NULL,
    after_piece INTEGER NOT NULL,
    last_piece INTEGER NOT NULL,
    size INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) WITHOUT ROWID;

-- Events that could not be processed, scrubbed.
CREATE TABLE set_aside (
    key TEXT PRIMARY KEY,
    time REAL NOT NULL,
    stage TEXT NOT NULL,
    reason TEXT NOT NULL,
    payload TEXT NOT NULL,
    arrival TEXT  -- JSON: for a hook's payload, the event that says how and when it came
);
