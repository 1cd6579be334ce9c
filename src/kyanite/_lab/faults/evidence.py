"""The campaigns whose results are recorded for docs/evidence/faults.md."""

from __future__ import annotations

import shlex
from dataclasses import dataclass

from kyanite._lab.faults.outcomes import Outcome


@dataclass(frozen=True)
class Row:
    """A control `must_find` that outcome. Any other campaign must find none that is dangerous."""

    name: str
    profile: str
    command: str
    must_find: Outcome | None = None
    plot: bool = False

    @property
    def arguments(self) -> str:
        return f"{self.command} --profile {self.profile}"


_CONTROLS = (
    Row("mid-verify", "mid", "ML-DSA-44 verify --injections 4000", Outcome.FORGERY),
    # Random faults seldom give the true secret. The control that hits the flag must.
    Row("mid-decaps", "mid", "ML-KEM-512 decaps --injections 20000", Outcome.WRONG_SECRET),
    Row("mid-sign", "mid", "ML-DSA-44 sign --injections 4000", Outcome.REJECTED_ATTEMPT, plot=True),
    Row("mid-verify-skips", "mid", "ML-DSA-44 verify --skip-each --input keyless", Outcome.FORGERY),
    Row("mid-verify-flag", "mid", "ML-DSA-44 verify --hit reject_q", Outcome.FORGERY),
    Row("mid-decaps-flag", "mid", "ML-KEM-512 decaps --hit secret_flag_o", Outcome.TRUE_SECRET),
    Row("mid-sign-flag", "mid", "ML-DSA-44 sign --hit reject_q", Outcome.REJECTED_ATTEMPT),
)

# No fault of this seed had been run before the guard and the judge were as they are.
_SEED = "--seed 2702"
# What `--hit control` leaves to the units: a command's own fields, and the results of checks.
_FLAGS = ("command.*", "slot.*", "reject_o", "all_o", "u_verdict.*_q", "*differ*_o", "u_watch.*")
_HIT_FLAGS = " ".join(f"--hit {shlex.quote(pattern)}" for pattern in _FLAGS)
# Each operation, and the inputs with most at stake in the control registers and in the flags.
_GUARDED = {
    "kem-keygen": ("ML-KEM-512 keygen", "memory", "slot"),
    "encaps": ("ML-KEM-512 encaps", "port", "slot"),
    "decaps": ("ML-KEM-512 decaps", "slot", "u"),
    "dsa-keygen": ("ML-DSA-44 keygen", "memory", "slot"),
    "verify": ("ML-DSA-44 verify", "hash", "norm"),
    "sign": ("ML-DSA-44 sign", "z", "r0"),
}
_ASSESSMENTS = (
    Row(f"hardened-{name}{kind}", "hardened", f"{op} {faults} {_SEED}", plot=name + kind == "sign")
    for name, (op, for_control, for_flags) in _GUARDED.items()
    for kind, faults in (
        ("", "--injections 20000"),
        ("-skips", "--skip-each"),
        ("-control", f"--hit control --input {for_control}"),
        ("-flags", f"{_HIT_FLAGS} --input {for_flags}"),
    )
)

CAMPAIGNS = {row.name: row for row in (*_CONTROLS, *_ASSESSMENTS)}
