"""This counter lets the source database do the counting."""
