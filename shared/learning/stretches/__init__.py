"""Dividing a session into stretches, one for each subject, and finding what was settled in each."""
