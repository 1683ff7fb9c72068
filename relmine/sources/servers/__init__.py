"""These databases are reached through SQLAlchemy."""
