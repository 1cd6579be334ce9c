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


_ROWS = (
    Row("mid-verify", "mid", "ML-DSA-44 verify --injections 4000", Outcome.FORGERY),
    Row("mid-decaps", "mid", "ML-KEM-512 decaps --injections 4000", Outcome.TRUE_SECRET),
    Row("mid-sign", "mid", "ML-DSA-44 sign --injections 4000", Outcome.REJECTED_ATTEMPT, plot=True),
    Row("mid-verify-skips", "mid", "ML-DSA-44 verify --skip-each --input keyless", Outcome.FORGERY),
    Row("mid-verify-flag", "mid", "ML-DSA-44 verify --hit reject_q", Outcome.FORGERY),
    Row("mid-decaps-flag", "mid", "ML-KEM-512 decaps --hit secret_flag_o", Outcome.TRUE_SECRET),
    Row("mid-sign-flag", "mid", "ML-DSA-44 sign --hit reject_q", Outcome.REJECTED_ATTEMPT),
)

CAMPAIGNS = {row.name: row for row in _ROWS}
