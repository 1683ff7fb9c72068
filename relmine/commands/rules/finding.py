"""The options of `rules` become constraints on numbered items, under which the rules are mined."""

from relmine.baskets.baskets import Baskets
from relmine.baskets.conditions import Conditions
from relmine.baskets.subrules import best_general_confidence
from relmine.commands.itemsets.computation import constraints_of, marked
from relmine.commands.rules import RuleOptions
from relmine.mining.lattice import Lattice
from relmine.mining.measures import evaluate
from relmine.mining.rules import RuleConstraints, RuleNodes, mine_rules
from relmine.mining.search import Search


def find_rules(baskets: Baskets, search: Search, options: RuleOptions) -> tuple[Lattice, RuleNodes]:
    items = baskets.items
    antecedents = marked(baskets, options.antecedent)
    on_left = [] if antecedents is None else [antecedents]
    if options.segment_only:
        on_left.append(items.is_named & ~items.is_product)
    on_right = marked(baskets, options.consequent)
    demands = on_left if on_right is None else [on_right, *on_left]
    if on_right is None:
        on_right = items.is_named if baskets.model.given.layout == "table" else items.is_product
    floors = {"lift": options.min_lift, "correlation": options.min_correlation}
    wanted = RuleConstraints(
        whole=constraints_of(baskets, options),
        min_confidence=float(options.min_confidence),
        floors={name: floor for name, floor in floors.items() if floor is not None},
        on_left=on_left,
        on_right=on_right,
        max_consequent=options.max_consequent,
    )
    lattice, found = mine_rules(search, wanted, demands)
    if options.non_redundant:
        sides = lattice.itemsets(found.left), lattice.itemsets(found.right)
        general = best_general_confidence(Conditions(baskets, lattice), *sides)
        found = found.where(evaluate("confidence", found.contingency(lattice)) > general)
    return lattice, found
