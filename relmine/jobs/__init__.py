"""A job runs several commands, stores their results and says what changed."""
