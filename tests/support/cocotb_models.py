"""Builds a design for cocotb as its runner would, but with Verilator's library from the cache."""

from cocotb_tools.config import libs_dir, share_dir

from kyanite._build import verilated

_MAIN = share_dir / "lib" / "verilator" / "verilator.cpp"
_FLAGS = (
    *("--vpi", "--prefix", "Vtop", "--timescale", "1ns/1ns", "--assert"),
    *("--x-initial", "unique", "--x-assign", "unique"),
)


def _main():
    """Inputs power up random too, and the model is evaluated once before a test can drive them."""
    made = 'std::unique_ptr<Vtop> top(new Vtop(""));'
    before, after = _MAIN.read_text().split(made)
    return f"{before}{made} top->clk_i = top->rst_ni = 0;{after}"


def build(name, top, rtl, flags=()):
    """The `build_dir` for the runner's `test`. A .vlt file in `rtl` says what cocotb may see."""
    return verilated.program(
        f"cocotb-{name}",
        rtl,
        [(*_FLAGS, "--top-module", top, *flags)],
        {_MAIN.name: _main()},
        # Python takes most of the run, so compiling quickly matters more than a quick model.
        optimisation="-Og",
        link_flags=(f"-Wl,-rpath,{libs_dir}", f"-L{libs_dir}", "-lcocotbvpi_verilator"),
        executable=top,
    ).parent
