"""A tree's leaves can be written as rules in words, or as a SQL CASE expression."""

from collections.abc import Mapping

import sqlalchemy as sa

from relmine.commands.tree.nodes import Node, Tree
from relmine.sources.database import Database
from relmine.sources.functions import Expression

Path = list[tuple[Node, int]]


def conditions(path: Path, of_shop: bool) -> list[str]:
    return [parent.condition(child, of_shop) for parent, child in _tightest(path)]


def case(tree: Tree, columns: Mapping[str, Expression], database: Database, probability: bool = False) -> str:
    """Return a CASE expression with a line for each leaf. It is flat, since some databases limit nesting."""

    def spelled(leaf: Node) -> str:
        return database.compile(sa.literal(leaf.probability if probability else leaf.prediction))

    *leaves, (last, _) = tree.root.leaves()
    whens = ""
    for leaf, path in leaves:
        tests = (_test(parent, child, columns[str(parent.feature)]) for parent, child in path)
        whens += f"  WHEN {database.compile(sa.and_(*tests))} THEN {spelled(leaf)}\n"
    return f"CASE\n{whens}  ELSE {spelled(last)}\nEND" if whens else spelled(last)


def _tightest(path: Path) -> Path:
    """Drop each bound on a number that a later bound on the same side makes needless."""
    keys = [(parent.feature, child if parent.threshold is not None else None) for parent, child in path]
    return list(dict(zip(keys, path, strict=True)).values())


def _test(parent: Node, child: int, value: Expression) -> Expression:
    if parent.threshold is not None:
        test = value > parent.threshold if child else value <= parent.threshold
        return sa.or_(test, value.is_(None)) if child == parent.fallback else test
    own = parent.children[child].values
    if child != parent.fallback:
        named = [each for each in own if each is not None]
        tests: list[Expression] = [value.in_(named)] if named else []
        if None in own:
            tests.append(value.is_(None))
        return sa.or_(*tests)
    others = [each for sibling in parent.children for each in sibling.values if each not in own]
    named = [each for each in others if each is not None]
    unlisted = value.not_in(named) if named else value.is_not(None)
    return unlisted if None in others else sa.or_(unlisted, value.is_(None))
