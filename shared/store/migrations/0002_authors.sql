ALTER TABLE projects ADD COLUMN within INTEGER REFERENCES projects;
ALTER TABLE projects ADD COLUMN owner TEXT;
CREATE INDEX projects_by_owner ON projects (owner, within) WHERE owner IS NOT NULL;
CREATE VIEW scopes AS SELECT p.id, known.id AS project, known.name, p.owner
    FROM projects p JOIN projects known ON known.id = coalesce(p.within, p.id);

ALTER TABLE sessions ADD COLUMN author TEXT;
ALTER TABLE sessions ADD COLUMN machine TEXT;
ALTER TABLE records ADD COLUMN author TEXT;
ALTER TABLE pauses ADD COLUMN author TEXT;
ALTER TABLE set_aside ADD COLUMN arrival TEXT;
