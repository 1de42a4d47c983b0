ALTER TABLE projects ADD COLUMN first_name TEXT;
ALTER TABLE projects ADD COLUMN joined_origins TEXT NOT NULL DEFAULT '[]';
ALTER TABLE projects ADD COLUMN markers_before REAL;
ALTER TABLE sessions ADD COLUMN first_project TEXT;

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

INSERT INTO checkouts (project, by_marker, origin)
SELECT project, 0, substr(key, 8) FROM project_keys WHERE key GLOB 'origin:*';

INSERT INTO checkouts (project, by_marker, machine, folder, seen_at)
SELECT project, 0, nullif(rtrim(substr(key, 1, instr(key, 'path:') - 1), ':'), ''),
    substr(key, instr(key, 'path:') + 5),
    (SELECT stored_at FROM records WHERE project = k.project ORDER BY seq DESC LIMIT 1)
FROM project_keys k WHERE key NOT GLOB 'origin:*';

-- Format 2 did not record markers. A project that no folder leads to was filled by one, or by `--project`.
-- So its sessions' folders count as marked, until the store's first start has looked at them.
INSERT INTO checkouts (project, by_marker, machine, folder, seen_at)
SELECT project, 1, machine, root, max(active_at) FROM sessions
WHERE project != 0 AND root IS NOT NULL AND agent != 'conversation'
    AND project NOT IN (SELECT project FROM project_keys)
GROUP BY project, machine, root;

-- What was saved outside a session names no folder, so only a marker's age can say whether it is in use.
UPDATE projects SET markers_before = (julianday('now') - 2440587.5) * 86400
WHERE id != 0 AND owner IS NULL AND id NOT IN (SELECT project FROM project_keys)
    AND (id NOT IN (SELECT project FROM checkouts)
        OR id IN (SELECT project FROM records WHERE kind = 'memory' AND session IS NULL));

INSERT OR REPLACE INTO meta VALUES ('checkouts_unread', '1');

DROP TABLE project_keys;
