"""The plot of area against latency."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from kyanite._lab.figures.reference import DSA, KEM, OPERATIONS, PEERS

#: One kind of result, by profile.
Recorded = Mapping[str, Mapping[str, Any]]
Points = dict[str, tuple[float, float]]

_MEASURED = "Kyanite, measured (LUTs by Yosys)"
_PUBLISHED = "Published (LUTs by the vendor's tools; Xing and Li's by Yosys)"


def draw(cycles: Recorded, area: Recorded) -> bytes:
    """A panel for each scheme. The same figures give the same bytes."""
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    for axes, alg in zip(figure.subplots(1, 2), (KEM, DSA), strict=True):
        published: Points = {p.name: (p.lut, sum(p.cycles[alg])) for p in PEERS if alg in p.cycles}
        _scatter(axes, _measured(cycles, area, alg), _MEASURED, "tab:blue", filled=True)
        _scatter(axes, published, _PUBLISHED, "dimgray", filled=False)
        axes.set(title=alg, xlabel="LUTs", ylabel=f"Cycles of {' + '.join(OPERATIONS[alg])}")
        axes.loglog()
        axes.margins(0.2)
        axes.grid(alpha=0.25)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
            axis.set_major_formatter(EngFormatter(sep=""))
            axis.set_minor_formatter(NullFormatter())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kyanite"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _measured(cycles: Recorded, area: Recorded, alg: str) -> Points:
    points: Points = {}
    for name, entry in cycles.items():
        runs = [entry["operations"].get(f"{alg} {op}") for op in OPERATIONS[alg]]
        if name in area and all(runs):
            points[name] = area[name]["lut"], sum(run["mean"] for run in runs)
    return points


def _scatter(axes: Axes, points: Points, label: str, colour: str, *, filled: bool) -> None:
    luts, cycles = ([point[i] for point in points.values()] for i in (0, 1))
    face = colour if filled else "none"
    axes.scatter(luts, cycles, label=label, edgecolors=colour, facecolors=face)
    for name, point in points.items():
        offset = (0, -14 if filled else 7)
        axes.annotate(name, point, offset, textcoords="offset points", ha="center", color=colour)
