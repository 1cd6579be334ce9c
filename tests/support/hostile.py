"""What the fuzzers share: a bus that misbehaves, and the upsets that can end a command."""

from kyanite._spec.generated.registers import ControlBit, Register

#: Each upset, and what the error of a command that it hits says.
UPSETS = {
    "failing_read": "a DMA read was answered with a bus error",
    "failing_write": "a DMA write was answered with a bus error",
    "zeroize": "cut short",
    "pin": "cut short",
    "abort": "cut short",
    "reset": "reset on request",
    "starved": "gave nothing in time",
}


def random_bus(rng):
    return {
        "seed": rng.getrandbits(64),
        "offset": rng.choice(["random", "random", 0, 4096 - rng.randrange(1, 40)]),
        "stall_percent": rng.choice([0, 0, 5, 30, 60, 85]),
        "longest_pause": rng.choice([0, 0, 20, 200, 1500]),
        "single_port": rng.random() < 0.3,
        "memory_latency": rng.choice([0, 0, rng.randrange(2, 20), rng.randrange(2, 120)]),
    }


def random_upset(rng, cycles, read_beats, write_bursts, entropy):
    """A disturbance's name and settings. Races gather at a command's ends, so those get more."""

    def within(count):
        anywhere = rng.randint(1, count + 1)
        return max(
            1, rng.choice([anywhere, anywhere, rng.randint(1, 12), count - rng.randint(-4, 12)])
        )

    cycle = within(cycles) if rng.random() < 0.9 else cycles + rng.randrange(1, 1000)
    upsets = {
        "failing_read": {"failing_read": within(read_beats)},
        "failing_write": {"failing_write": within(write_bursts)},
        "zeroize": {"intrusion": (cycle, Register.CONTROL, ControlBit.ZEROIZE)},
        "abort": {"intrusion": (cycle, Register.CONTROL, ControlBit.ABORT)},
        "pin": {"zeroize_at": cycle},
        "reset": {"reset_at": cycle},
    }
    if entropy:
        upsets["starved"] = {"entropy": entropy[: rng.randrange(len(entropy))]}
    return *rng.choice(list(upsets.items())), cycle
