"""This package turns a result's table into text, charts and files."""
