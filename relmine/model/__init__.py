"""From a schema and options to the SQL that says what a basket holds."""
