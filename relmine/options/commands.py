"""The commands that read a source. Each is a method of a dataset, a CLI command and a possible step of a job."""

from relmine.options.analysis import ClusterOptions, CorrelateOptions, TreeOptions
from relmine.options.findings import DiscoverOptions, ExplainOptions, RecommendOptions, ReportOptions
from relmine.options.mining import CommandOptions, InspectOptions, ItemsetOptions, RuleOptions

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
