"""Timing constraints for the top on its own, as SDC and as Vivado's XDC."""

from __future__ import annotations

from kyanite._build.export.design import Design

_CLOCK = "clk_i"

_TEXT = """\
# Timing constraints for {top} on its own: {purpose}.
# Every port is synchronous to clk_i, the reset too. There is no false or multicycle path.
# Inside a larger design the core needs no constraint but that design's clock.

# In nanoseconds. These are starting values, and not a speed that has been measured.
set period 10.0
# What the logic outside takes of a cycle. A path from an input to an output gets the rest.
set input_delay [expr {{0.3 * $period}}]
set output_delay [expr {{0.3 * $period}}]

create_clock -name {clock} -period $period [get_ports clk_i]

{delays}"""

_PURPOSES = {
    "sdc": "for synthesis or timing analysis as a block",
    "xdc": "for Vivado's out-of-context mode",
}


def files(design: Design) -> dict[str, str]:
    """By path. The two differ only in their heading: the commands are those that XDC allows."""
    clock = f"{design.options.prefix}_clk"
    delays = ""
    for port in design.ports:
        if port.name != _CLOCK:
            kind = "output_delay" if port.output else "input_delay"
            bits = port.name + "[*]" * (port.width > 1)
            delays += f"set_{kind} -clock {clock} ${kind} [get_ports {{{bits}}}]\n"
    return {
        f"constraints/{design.top}.{suffix}": _TEXT.format(
            top=design.top, purpose=purpose, clock=clock, delays=delays
        )
        for suffix, purpose in _PURPOSES.items()
    }
