"""What users hold: the result of each command."""
