ALTER TABLE sessions ADD COLUMN branch TEXT;

CREATE TABLE commits (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    hash TEXT NOT NULL,
    reason REAL NOT NULL,
    made_in INTEGER REFERENCES sessions,
    reverted_by TEXT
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
    amends TEXT
) WITHOUT ROWID;
CREATE INDEX stretches_amending ON stretches (amends) WHERE amends IS NOT NULL;

CREATE TABLE stretch_turns (
    record TEXT PRIMARY KEY REFERENCES records (id) ON DELETE CASCADE,
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    part TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX turns_by_stretch ON stretch_turns (stretch);

CREATE TABLE stretch_files (
    file BLOB NOT NULL,
    stretch TEXT NOT NULL REFERENCES stretches ON DELETE CASCADE,
    weight REAL NOT NULL,
    PRIMARY KEY (file, stretch)
) WITHOUT ROWID;
CREATE INDEX files_by_stretch ON stretch_files (stretch);
