"""SQLite, the record from which all else is derived. Plain values go in and come out; no rule lives here.

- The file: `database`, `requirements`, `migrations`, `backups`, `damage`, `salvage`, and schema.sql.
- What is kept: `records` (with `columns`), `memories`, `sources`, `episodes`, `documents`, `vectors`.
- Where and whose: `projects`, `sessions`, `authors`.
- What has happened: `identities`, `repeats`, `tombstones`, `audit`, `habits`, `fixes`, `serves`, `ratings`.
- What is to be done, or not: `queues`, `schedule`, `transcripts`, `pauses`.
- The statements of one use case: `ageing`, `moving`, `rescrub`, `refining`, `forgetting`, and `reading`
  for the views.
"""
