"""From result tables to text and files."""
