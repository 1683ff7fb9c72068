"""SQL is laid out on several lines for people to read."""

from relmine.deferred import deferred

sqlglot = deferred("sqlglot")


def pretty_sql(text: str, dialect: str) -> str:
    """Lay the statement out. A preamble, which opens with a comment and ends in a blank line, stays as it is."""
    if text.startswith("-- ") and "\n\n" in text:
        preamble, rest = text.split("\n\n", 1)
        return f"{preamble}\n\n{pretty_sql(rest, dialect)}"
    exp = sqlglot.exp
    try:
        tree = sqlglot.parse_one(text, read=dialect)
        for node in list(tree.find_all(exp.Not, exp.Paren)):
            if isinstance(node, exp.Paren) and isinstance(node.parent, exp.If):
                node.replace(node.this)
            elif isinstance(node, exp.Not) and isinstance(node.this, exp.Is):
                # People write `x IS NOT NULL`; SQLGlot would write `NOT x IS NULL`.
                node.replace(exp.Is(this=node.this.this, expression=exp.Not(this=node.this.expression)))
        return tree.sql(dialect, pretty=True, max_text_width=100)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return text
