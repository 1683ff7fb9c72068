"""The report: what goes on the page, and the page."""
