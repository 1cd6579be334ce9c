"""Draws the worst outcome in each unit at each time, with a panel for each input."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from kyanite._lab.faults.outcomes import DANGEROUS, DENIAL, DETECTED, HARMLESS, PORT, Outcome
from kyanite._lab.faults.plans import Injection

_COLUMNS = 150  # of all panels together
# From the best to the worst. They differ in lightness too, so that no eye needs the hues.
_COLOURS = {
    "no fault": "white",
    HARMLESS: "gainsboro",
    DETECTED: "lightskyblue",
    DENIAL: "goldenrod",
    PORT: "mediumpurple",
    DANGEROUS: "darkred",
}


def draw(
    title: str, plan: Sequence[Injection], outcomes: Sequence[Outcome], file_format: str
) -> bytes:
    """The contents of a PNG or SVG file."""
    units, ranks = sorted({fault.site.unit for _, fault in plan}), list(_COLOURS)
    targets = list(dict.fromkeys(target for target, _ in plan))
    columns = _COLUMNS // len(targets)
    maps = {target: np.zeros((len(units), columns), int) for target in targets}
    for (target, fault), outcome in zip(plan, outcomes, strict=True):
        cell = units.index(fault.site.unit), fault.cycle * columns // target.cycles
        rank = ranks.index(outcome.verdict(fault.site.is_port))
        maps[target][cell] = max(maps[target][cell], rank)

    figure = Figure(figsize=(11, 1.6 + 0.2 * len(units)), layout="constrained")
    figure.suptitle(title, size=10)
    [panels] = figure.subplots(1, len(targets), sharey=True, squeeze=False)
    colours = ListedColormap(list(_COLOURS.values()))
    for axes, target in zip(panels, targets, strict=True):
        edges = np.linspace(0, target.cycles, columns + 1), np.arange(len(units) + 1) - 0.5
        axes.pcolormesh(*edges, maps[target], cmap=colours, vmin=0, vmax=len(ranks) - 1)
        axes.set_title(f"Input {target.input.name}", loc="left", size=9)
        axes.set_xlabel("Cycle", size=8)
        axes.tick_params(labelsize=8)
    panels[0].set(yticks=range(len(units)), yticklabels=units, ylim=(len(units) - 0.5, -0.5))
    keys = [Patch(fc=colour, ec="grey", label=name) for name, colour in _COLOURS.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format=file_format, dpi=90)
    return file.getvalue()
