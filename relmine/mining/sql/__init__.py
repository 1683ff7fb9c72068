"""The `sql` counter."""
