"""The help lists the commands by the question that they answer, and gives examples of each."""

import click

# Each question has its commands, and each command the arguments of its examples.
QUESTIONS: dict[str, dict[str, list[str]]] = {
    "Where do I start?": {
        "demo": ["", "small.duckdb --orders 20000"],
        "inspect": ["shop.duckdb", "shop.duckdb --item category --save model.toml"],
    },
    "What sells together, and to whom?": {
        "discover": ["shop.duckdb", "shop.duckdb --about diapers"],
        "report": ["shop.duckdb -o report.html"],
        "product": ["shop.duckdb --about 'ground coffee'"],
        "explain": ["shop.duckdb --if age=25-34 --if 'protein bars' --then 'bottled water'"],
    },
    "What should I offer, and whom do I mail?": {
        "recommend": ["shop.duckdb --have pasta", "shop.duckdb --each product --top 5 -o offers.csv"],
        "audience": ["shop.duckdb --about 'protein bars' --holdout 10% -o list.xlsx"],
        "next": ["shop.duckdb", "shop.duckdb --about toothbrushes --within 60"],
    },
    "What can I drop?": {
        "substitutes": ["shop.duckdb", "shop.duckdb --about 'ground coffee'"],
    },
    "What changed?": {
        "compare": [
            "shop.duckdb --first 2025-11-01..2025-12-01 --second 2025-12-01..2026-01-01",
            "shop.duckdb --first region=North --second region=South",
        ],
    },
    "How do I run it every night?": {
        "run": ["job.toml --check", "job.toml --fail-on-change"],
        "runs": ["history.duckdb", "history.duckdb --rule 'pasta -> pasta sauce'"],
        "diff": ["history.duckdb"],
    },
    "How do I mine with the classic methods?": {
        "rules": ["shop.duckdb -a age --min-support 0.2% --min-confidence 30% --min-lift 1.2"],
        "itemsets": ["shop.duckdb --min-support 2% --min-length 2"],
        "correlate": ["shop.duckdb --per customer --top 10"],
        "tree": ["shop.duckdb --target-item 'black tea'"],
        "cluster": ["shop.duckdb --per customer --clusters 4"],
    },
    "How do I set things up?": {
        "init": ["mine.duckdb"],
        "load": ["mine.duckdb customers.csv products.csv orders.csv order_items.csv"],
        "completion": ["bash"],
    },
}


def examples_of(name: str) -> list[str]:
    """Return a command's examples as whole lines for a shell."""
    [examples] = [commands[name] for commands in QUESTIONS.values() if name in commands]
    return [f"relmine {name} {arguments}".rstrip() for arguments in examples]


class CommandWithExamples(click.Command):
    """The examples stand above the options, which fill more than a screen."""

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_help_text(ctx, formatter)
        with formatter.section("Examples"):
            # A wrapped example could not be pasted.
            for line in examples_of(str(self.name)):
                formatter.write(f"{' ' * formatter.current_indent}{line}\n")


class GroupByQuestion(click.Group):
    """Each command is listed under its question, with the whole first sentence of its help."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in QUESTIONS.values() for name in commands]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for question, names in QUESTIONS.items():
            formatter.write(f"\n{question}\n")
            with formatter.indentation():
                formatter.write_dl([(name.ljust(width), _summary(self.commands[name])) for name in names])


def _summary(command: click.Command) -> str:
    return command.get_short_help_str(limit=len(command.help or ""))
