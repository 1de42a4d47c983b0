"""Settings, folders, logging and the templates for supervisor and Redis."""
