"""The commands of the sliced masked core. Secrets go in as shares, and come out joined."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from kyanite._lab.leakage import lines
from kyanite._lab.leakage.flaws import planted_rtl
from kyanite._lab.leakage.settings import CIPHERTEXT_REGISTERS, PUBLIC_KEY_REGISTERS, Settings
from kyanite._lab.leakage.shares import POLY_BYTES, SECRET_BYTES, Noise, join, join_key
from kyanite._lab.leakage.sliced import LANES, Lanes, Model, Recording, Rows
from kyanite._spec.generated.registers import EvaluationBit
from kyanite._spec.profiles import Profile

#: The columns of `Recording.watched`.
WATCHED = (*lines.WATCHED, *PUBLIC_KEY_REGISTERS, *CIPHERTEXT_REGISTERS)
#: In the place of a secret's shares: the key slot.
SLOT = np.zeros((LANES, 0), np.uint8)
ENTROPY_BYTES = 64
_WRAPPED_BYTES = 96
# All that the sponge gives. Behind a shorter tag, a few more words of it are unmasked and dropped.
_TAG_BYTES = 136


def model(settings: Settings) -> Model:
    """The evaluation build of the profile, with the flaws planted."""
    return _model(settings.build, settings.flaws)


@cache
def _model(build: Profile, flaws: tuple[str, ...]) -> Model:
    return Model(build.name, planted_rtl(build, flaws), WATCHED)


@contextmanager
def start(settings: Settings, noise: Noise) -> Iterator[Core]:
    """A core after its reset, which takes its entropy from `noise`."""
    switches = EvaluationBit.MASKS_OFF * (not settings.masks)
    switches |= EvaluationBit.SHUFFLING_OFF * (not settings.shuffling)
    with model(settings).start(switches) as lanes:
        yield Core(lanes, settings, noise)


class Core:
    """Runs each command in every lane."""

    #: Of the last command.
    recording: Recording

    def __init__(self, lanes: Lanes, settings: Settings, noise: Noise) -> None:
        self._lanes, self._settings, self._noise = lanes, settings, noise
        self._set = settings.parameters
        self._counting = 0, 0

    def measure(self, traces: int) -> None:
        """From now on, count the toggles of that many traces, and pin the declassified values."""
        self._counting = self._settings.order, traces // 2
        for register in self._settings.declassified:
            self._lanes.pin(register)

    def keygen(self, seed: Rows) -> tuple[Rows, Rows]:
        """(ek, dk) from d and z."""
        ek = _room(self._set.ek_bytes)
        dk = _room(self._set.dk_bytes + POLY_BYTES * self._set.k + SECRET_BYTES)
        self._run("keygen", seed, ek, dk)
        return ek, join_key(dk)

    def encaps(self, ek: Rows, m: Rows) -> tuple[Rows, Rows]:
        """(ciphertext, shared secret)."""
        c, key = _room(self._set.c_bytes), _room(2 * SECRET_BYTES)
        self._run("encaps", ek, m, c, key)
        return c, join(key)

    def decaps(self, dk: Rows, c: Rows) -> Rows:
        """The shared secret."""
        self._run("decaps", dk, c, key := _room(2 * SECRET_BYTES))
        return join(key)

    def pairwise(self, dk: Rows, m: Rows) -> None:
        self._run("pairwise", dk, m)

    def reshare(self, dk: Rows) -> Rows:
        self._run("reshare", dk, fresh := np.zeros_like(dk))
        return join_key(fresh)

    def derive(self, secret: Rows, label: Rows) -> Rows:
        self._run("derive", secret, label, derived := _room(2 * SECRET_BYTES))
        return join(derived)

    def store(self, seed: Rows) -> None:
        """Put a key's seed into the slot, in those shares."""
        self._run("store", seed)

    def derive_into_slot(self, secret: Rows, entropy: Rows) -> None:
        """Derive with no label. The slot's shares follow from those given and from the entropy."""
        self._run("derive", secret, _room(0), SLOT, entropy=entropy)

    def kmac(self, key: Rows, message: Rows) -> Rows:
        """KMAC256, for a key of 32 bytes."""
        self._run("kmac", key, message, tag := _room(_TAG_BYTES))
        return tag

    def kmac_of_halves(self, first: Rows, second: Rows, message: Rows) -> Rows:
        """KMAC128, for a key of any length."""
        self._run("kmac_shares", first, second, message, tag := _room(_TAG_BYTES))
        return tag

    def store_for_wrap(self, secret: Rows, seed: Rows) -> None:
        """Fill two slots: with what `kdf` takes, and with the key that `wrap` takes."""
        self._run("secret_store", secret)
        self._run("store_to_wrap", seed)

    def kdf(self, context: Rows) -> None:
        """Derive the wrapping key."""
        self._run("kdf", context)

    def wrap(self) -> Rows:
        self._run("wrap", wrapped := _room(_WRAPPED_BYTES))
        return wrapped

    def unwrap(self, wrapped: Rows) -> None:
        self._run("unwrap", wrapped)

    @contextmanager
    def afterwards(self) -> Iterator[None]:
        """For commands that only check the result of the measured one."""
        measured, self._counting = self.recording, (0, 0)
        yield
        self.recording = measured

    def _run(self, command: str, *buffers: Rows, entropy: Rows | None = None) -> None:
        entropy = self._noise.rows(ENTROPY_BYTES) if entropy is None else entropy
        rows = list(map(np.ascontiguousarray, buffers))
        self.recording = self._lanes.run(command, self._set.level, rows, entropy, *self._counting)


def _room(length: int) -> Rows:
    return np.zeros((LANES, length), np.uint8)
