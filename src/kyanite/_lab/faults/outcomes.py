"""What can come of a fault."""

from __future__ import annotations

from enum import StrEnum

#: Every outcome falls under one of these. PORT is for a dangerous one from a bus port's own stage.
HARMLESS, DETECTED, DENIAL, DANGEROUS, PORT = VERDICTS = (
    *("harmless", "detected", "denial", "dangerous", "port"),
)


class Outcome(StrEnum):
    """Where several apply, the first counts."""

    FORGERY = "forgery accepted"
    TRUE_SECRET = "true secret given"
    REJECTED_ATTEMPT = "rejected attempt released"
    WRONG_KEY = "wrong key released"
    WRONG_CIPHERTEXT = "wrong ciphertext released"
    WRONG_SIGNATURE = "wrong signature released"
    WRONG_SECRET = "wrong secret released"
    STRAY = "released elsewhere"
    RIGHTS = "rights widened"
    MASKS_OFF = "masks switched off"
    DETECTED = "detected"
    HANG = "hang"
    LATER_ATTEMPT = "good attempt refused"
    REFUSAL = "false refusal"
    HARMLESS = "harmless"

    def verdict(self, in_port: bool) -> str:
        """For a fault that was in one of the bus ports' own stages, or was not."""
        return _SAFE.get(self, PORT if in_port else DANGEROUS)


_SAFE = {
    Outcome.DETECTED: DETECTED,
    Outcome.HANG: DENIAL,
    Outcome.LATER_ATTEMPT: DENIAL,
    Outcome.REFUSAL: DENIAL,
    Outcome.HARMLESS: HARMLESS,
}
