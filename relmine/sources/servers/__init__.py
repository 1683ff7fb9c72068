"""Databases that are reached through SQLAlchemy."""
