"""From a location to a database that can be read in one snapshot."""
