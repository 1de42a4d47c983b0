ALTER TABLE sessions ADD COLUMN branch TEXT;

ALTER TABLE embed_queue ADD COLUMN priority REAL NOT NULL DEFAULT 0;
DROP INDEX embed_queue_order;
CREATE INDEX embed_queue_order ON embed_queue (urgent, priority, seq);

DROP TRIGGER an_observation_counts;
DROP TRIGGER an_observation_counts_no_more;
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

CREATE TABLE commits (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    hash TEXT NOT NULL,
    reason REAL NOT NULL,
    made_in INTEGER REFERENCES sessions,
    reverted_by TEXT,
    changed INTEGER NOT NULL,
    is_revert INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX commits_by_session ON commits (made_in) WHERE made_in IS NOT NULL;
CREATE INDEX reverting_commits ON commits (record) WHERE is_revert;
CREATE INDEX committing_commands ON records (project, time) WHERE instr(command, 'commit');

CREATE TABLE commit_hashes (
    hash TEXT NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    committed_at REAL NOT NULL,
    clone TEXT,
    PRIMARY KEY (hash, record)
) WITHOUT ROWID;
CREATE INDEX hashes_by_record ON commit_hashes (record);

CREATE TABLE histories (
    project INTEGER NOT NULL,
    clone TEXT NOT NULL,
    tips TEXT NOT NULL,
    extent TEXT NOT NULL,
    read_at REAL NOT NULL,
    PRIMARY KEY (project, clone)
) WITHOUT ROWID;

CREATE TABLE commit_files (
    path TEXT NOT NULL,
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    earlier_path TEXT,
    PRIMARY KEY (path, record)
) WITHOUT ROWID;
CREATE INDEX commit_files_by_record ON commit_files (record);

CREATE TABLE stretches (
    opener TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    until REAL NOT NULL,
    settled REAL NOT NULL,
    amends TEXT,
    vector BLOB
);
CREATE INDEX stretches_amending ON stretches (amends) WHERE amends IS NOT NULL;

CREATE TABLE stretch_turns (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    part TEXT NOT NULL,
    weight REAL NOT NULL,
    passages TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX turns_by_stretch ON stretch_turns (stretch);

CREATE TABLE stretch_files (
    file BLOB NOT NULL,
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    weight REAL NOT NULL,
    PRIMARY KEY (file, stretch)
) WITHOUT ROWID;
CREATE INDEX files_by_stretch ON stretch_files (stretch);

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
INSERT OR IGNORE INTO undivided SELECT id FROM sessions WHERE active_at IS NOT NULL;
