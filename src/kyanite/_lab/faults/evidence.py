"""The campaigns whose results are recorded for docs/evidence/faults.md."""

from __future__ import annotations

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
# Each operation, and the input with most at stake, on which the control registers are hit.
_GUARDED = {
    "kem-keygen": ("ML-KEM-512 keygen", "memory"),
    "encaps": ("ML-KEM-512 encaps", "port"),
    "decaps": ("ML-KEM-512 decaps", "slot"),
    "dsa-keygen": ("ML-DSA-44 keygen", "memory"),
    "verify": ("ML-DSA-44 verify", "hash"),
    "sign": ("ML-DSA-44 sign", "z"),
}
_ASSESSMENTS = (
    Row(f"hardened-{name}{kind}", "hardened", f"{op} {faults} {_SEED}", plot=name + kind == "sign")
    for name, (op, input) in _GUARDED.items()
    for kind, faults in (
        ("", "--injections 20000"),
        ("-skips", "--skip-each"),
        ("-control", f"--hit control --input {input}"),
    )
)

CAMPAIGNS = {row.name: row for row in (*_CONTROLS, *_ASSESSMENTS)}
