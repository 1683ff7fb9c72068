"""The commands that read a source. Each is a method of a dataset, a CLI command and a possible step of a job."""

from relmine.commands.cluster import ClusterOptions
from relmine.commands.correlate import CorrelateOptions
from relmine.commands.discover import DiscoverOptions
from relmine.commands.explain import ExplainOptions
from relmine.commands.inspect import InspectOptions
from relmine.commands.itemsets import ItemsetOptions
from relmine.commands.recommend import RecommendOptions
from relmine.commands.report import ReportOptions
from relmine.commands.rules import RuleOptions
from relmine.commands.tree import TreeOptions
from relmine.options.mining import CommandOptions

COMMANDS: dict[str, type[CommandOptions]] = {
    "discover": DiscoverOptions,
    "inspect": InspectOptions,
    "rules": RuleOptions,
    "itemsets": ItemsetOptions,
    "explain": ExplainOptions,
    "recommend": RecommendOptions,
    "correlate": CorrelateOptions,
    "tree": TreeOptions,
    "cluster": ClusterOptions,
    "report": ReportOptions,
}
