"""The `run_checks` fixture, for a design that `support.cocotb_models` has built."""

import pytest


@pytest.fixture
def run_checks(request, rng, monkeypatch, tmp_path):
    """Runs the cocotb tests of a module beside the test's file, from a random state."""
    # Slow to import, and few tests need them.
    from cocotb_tools.runner import get_results, get_runner
    from find_libpython import find_libpython

    if find_libpython() is None:
        pytest.skip("cocotb needs Python's shared library, which this Python lacks")
    monkeypatch.syspath_prepend(request.path.parent)
    beside = " ".join(path.name for path in request.path.parent.rglob("*.py"))

    def run(build_dir, top, module, **environment):
        seed = rng.randrange(1, 1 << 31)
        results = get_runner("verilator").test(
            test_module=module,
            hdl_toplevel=top,
            hdl_toplevel_lang="verilog",
            build_dir=build_dir,
            test_dir=tmp_path,
            seed=seed,
            plusargs=["+verilator+rand+reset+2", f"+verilator+seed+{seed}"],
            extra_env={
                "PYTHONWARNINGS": "ignore::DeprecationWarning",
                "COCOTB_REWRITE_ASSERTION_FILES": beside,
                **environment,
            },
        )
        ran, failed = get_results(results)
        assert ran > 0 and failed == 0

    return run
