"""Association rules straight from a relational database."""
