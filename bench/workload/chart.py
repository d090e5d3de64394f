"""The chart of cost against size."""

from collections.abc import Mapping
from pathlib import Path

from harness.runs import Figures
from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = {"Redis": "#d55e00", "Boost": "#767676", "libzset": "#0072b2"}


def draw(by_size: Mapping[int, Mapping[str, Figures]], path: Path) -> None:
    sizes = list(by_size)
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    panels = figure.subplots(2, 5, sharex=True, sharey=True)
    for panel, operation in zip(panels.flat, by_size[sizes[0]]["libzset"], strict=True):
        for name, colour in COLOURS.items():
            costs = {size: row[name][operation] for size, row in by_size.items() if name in row}
            panel.loglog(list(costs), list(costs.values()), ".-", color=colour, label=name)
        panel.set_title(operation)
        panel.set_xticks(sizes[::2], [f"{size:,}" for size in sizes[::2]])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0, 0].legend(frameon=False)
    figure.supxlabel("members")
    figure.supylabel("nanoseconds an operation")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "zset"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
