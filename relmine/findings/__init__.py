"""From rules to findings that can be trusted."""
