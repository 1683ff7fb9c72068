"""Each option is declared once, with its type, default and help, for the shell, Python and job files."""
