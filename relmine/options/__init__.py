"""Every option, declared once: its type, default, check and help."""
