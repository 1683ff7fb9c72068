"""What to tell a user about their data and their result."""
