"""Scheduled jobs: the job file, the run store, and what changed."""
