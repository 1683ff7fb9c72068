"""Seeded fuzzing: valid inputs get the right answer, invalid ones an InputError, and garbage no foreign error."""
