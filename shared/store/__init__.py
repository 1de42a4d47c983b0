"""SQLite, the record from which all else is derived. Plain values go in and come out; no rule lives here.

Each module holds the statements for one table or one concern, and schema.sql explains the tables.
"""
