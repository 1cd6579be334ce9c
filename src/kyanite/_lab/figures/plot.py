"""The plot of area against latency."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter
from matplotlib.transforms import Bbox

from kyanite._lab.figures.reference import DSA, KEM, OPERATIONS, PEERS

#: One kind of result, by profile.
Recorded = Mapping[str, Mapping[str, Any]]
Points = dict[str, tuple[float, float]]

_MEASURED = "Kyanite, measured (LUTs by Yosys)"
_PUBLISHED = "Published (LUTs by the vendor's tools; Xing and Li's by Yosys)"
_PANELS = ((KEM, OPERATIONS[KEM]), (DSA, OPERATIONS[DSA]), (DSA, ("verify",)))
_Side = tuple[tuple[int, int], str, str]  # a label's offset in points, and its alignments
_SIDES: tuple[_Side, ...] = (
    ((5, 0), "left", "center"),
    ((-5, 0), "right", "center"),
    ((0, 5), "center", "bottom"),
    ((0, -5), "center", "top"),
)


def draw(cycles: Recorded, area: Recorded) -> bytes:
    """A panel for each scheme, and one for verification. The same figures give the same bytes."""
    figure = Figure(figsize=(15, 4.8), layout="constrained")
    for axes, (alg, ops) in zip(figure.subplots(1, len(_PANELS)), _PANELS, strict=True):
        _scatter(axes, _measured(cycles, area, alg, ops), _MEASURED, "tab:blue", filled=True)
        _scatter(axes, _published(alg, ops), _PUBLISHED, "dimgray", filled=False)
        axes.set(title=alg, xlabel="LUTs", ylabel=f"Cycles of {' + '.join(ops)}")
        axes.loglog()
        axes.margins(0.2)
        axes.grid(alpha=0.25)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
            axis.set_major_formatter(EngFormatter(sep=""))
            axis.set_minor_formatter(NullFormatter())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.draw_without_rendering()
    for axes in figure.axes:
        _part_labels(axes)
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "kyanite"}):
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _measured(cycles: Recorded, area: Recorded, alg: str, ops: Sequence[str]) -> Points:
    points: Points = {}
    for name, entry in cycles.items():
        runs = [entry["operations"].get(f"{alg} {op}") for op in ops]
        if name in area and all(runs):
            points[name] = area[name]["lut"], sum(run["mean"] for run in runs)
    return points


def _published(alg: str, ops: Sequence[str]) -> Points:
    places = [OPERATIONS[alg].index(op) for op in ops]
    peers = (peer for peer in PEERS if alg in peer.cycles)
    return {peer.name: (peer.lut, sum(peer.cycles[alg][at] for at in places)) for peer in peers}


def _scatter(axes: Axes, points: Points, label: str, colour: str, *, filled: bool) -> None:
    luts, cycles = ([point[i] for point in points.values()] for i in (0, 1))
    face = colour if filled else "none"
    axes.scatter(luts, cycles, label=label, edgecolors=colour, facecolors=face)
    for name, point in points.items():
        axes.annotate(
            name,
            point,
            (0, 0),
            textcoords="offset points",
            color=colour,
            fontsize=9,
            in_layout=False,
        )


def _part_labels(axes: Axes) -> None:
    """Puts each label on the side of its point where it covers least."""
    labels = [text for text in axes.texts if isinstance(text, Annotation)]
    centres = axes.transData.transform([label.xy for label in labels])
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in centres]

    def clashes(label: Annotation, side: _Side) -> int:
        label.set(position=side[0], ha=side[1], va=side[2])
        box = label.get_window_extent()
        outside = not (axes.bbox.containsx(box.x0) and axes.bbox.containsx(box.x1))
        return box.count_overlaps(taken) + outside

    for label in labels:
        clashes(label, min(_SIDES, key=partial(clashes, label)))
        taken.append(label.get_window_extent())
