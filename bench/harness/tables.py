"""Figures and targets as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence

from .runs import Figures, mean

Row = Sequence[str]


def number(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 20 else f"{figure:.1f}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 3 else f"{ratio:.2f}×"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


SPEED_HEADER = ["", "libzset", "beside", "its time", "speed", "target"]


def speed_row(case: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    figures = [f"{ours:.2f}" if ours < 10 else number(ours), peer, number(theirs)]
    return [case, *figures, times(theirs / ours), verdict(f"{target:g}×", theirs >= target * ours)]


def table(header: Row, rows: Iterable[Row]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def ratio_table(rows: Mapping[str, Figures]) -> str:
    operations = list(next(iter(rows.values())))
    return table(
        ["", *operations, "mean"],
        (
            [name, *(times(row[op]) for op in operations), f"**{times(mean(row))}**"]
            for name, row in rows.items()
        ),
    )


def figure_table(rows: Mapping[str, Figures]) -> str:
    columns = list(next(iter(rows.values())))
    return table(
        ["", *columns], ([name, *(number(row[c]) for c in columns)] for name, row in rows.items())
    )
