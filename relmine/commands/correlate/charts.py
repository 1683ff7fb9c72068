"""These charts show correlations as a matrix or as bars."""

from collections.abc import Sequence

import altair as alt

from relmine.output import style
from relmine.output.style import WIDTH, Chart, Rows, data, wrapped
from relmine.output.text import cell
from relmine.wording import column_words

MOST_COLUMNS = 20


def matrix(pairs: Rows, order: Sequence[str], width: int = WIDTH) -> Chart:
    """Draw the lower triangle of the correlation matrix, for the columns that the first pairs name."""
    chosen = list(dict.fromkeys(name for pair in pairs for name in (pair["a"], pair["b"])))[:MOST_COLUMNS]
    names = {name: wrapped(column_words(name), 200) for name in order if name in chosen}
    cells = [
        {
            "a": names[pair["a"]],
            "b": names[pair["b"]],
            "r": pair["r"],
            "text": f"{round(pair['r'], 2) + 0:.2f}",
            "tip": f"{column_words(pair['a'])} and {column_words(pair['b'])}: {pair['r']:.2f}",
        }
        for pair in pairs
        if pair["a"] in names and pair["b"] in names and pair["r"] is not None
    ]
    labels = list(names.values())
    step = min(52, (width - min(7 * max(map(len, labels)), 200) - 20) / max(len(names) - 1, 1))
    # A name of several lines needs a row and a column that are as deep.
    depth = style.text_height(labels) + 2
    step = max(step, depth)
    is_upright = step < 30 or any("\n" in label for label in labels)
    base = alt.Chart(data(cells)).encode(
        alt.X("a:N", sort=labels, axis=style.text_axis(labelAngle=-90 if is_upright else -40)),
        alt.Y("b:N", sort=labels, axis=style.text_axis()),
        **style.TIP,
    )
    colour = alt.Color("r:Q", title="−1: one falls as the other rises. 1: they rise together")
    colour = colour.scale(domain=[-1, 0, 1], range=style.DIVERGING, interpolate="lab")
    layers = [base.mark_rect(stroke="white").encode(colour.legend(gradientLength=200))]
    if step >= 32:
        ink = alt.condition("abs(datum.r) > 0.75", alt.value("white"), alt.value(style.INK))
        layers.append(base.mark_text(fontSize=11).encode(text="text:N", color=ink))
    return alt.layer(*layers).properties(width=alt.Step(step), height=alt.Step(max(min(step, 34), depth)))


def pair_bars(pairs: Rows, width: int = WIDTH) -> Chart:
    bars = [
        {
            "pair": wrapped(f"{pair['a']} + {pair['b']}", width / 2),
            "r": pair["r"],
            "tip": f"{pair['a']} + {pair['b']}: {cell(pair['r'] and round(pair['r'], 2))}",
        }
        for pair in pairs
    ]
    return (
        alt.Chart(data(bars))
        .mark_bar(height=14)
        .encode(
            alt.X("r:Q", title="Correlation, allowing for basket size").axis(tickCount=6),
            alt.Y("pair:N", sort=None, axis=style.text_axis()),
            color=alt.condition("datum.r > 0", alt.value(style.ORANGE), alt.value(style.BLUE)),
            **style.TIP,
        )
        .properties(width=width / 2 - 30, height=alt.Step(8 + style.text_height(bar["pair"] for bar in bars)))
    )
