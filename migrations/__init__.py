"""Alembic migrations for the schemas that relmine creates."""
