"""This package opens a path, URL or Python object as a database that is read in one transaction."""
