"""The commands of the sliced masked core. Secrets go in as shares, and come out joined."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kyanite._lab.leakage import lines
from kyanite._lab.leakage.flaws import planted_rtl
from kyanite._lab.leakage.settings import (
    CIPHERTEXT,
    DSA_POLYNOMIAL,
    HIGH_BITS,
    PUBLIC_KEY_REGISTERS,
    SKIPPED,
    VERDICT,
    Settings,
)
from kyanite._lab.leakage.shares import (
    POLY_BYTES,
    SECRET_BYTES,
    Noise,
    join,
    join_dsa_key,
    join_key,
)
from kyanite._lab.leakage.sliced import LANES, Lanes, Model, Recording, Rows, Tally
from kyanite._spec.algorithms import DSA_SETS, KEM_SETS
from kyanite._spec.generated.registers import EvaluationBit
from kyanite._spec.profiles import Profile
from kyanite._spec.rows import Family

_COUNTER = "u_sequencer.counter_o"  # κ
#: How many coefficients ExpandS has kept so far.
KEPT_COUNT = "u_coefficients.kept_q"
_KEM_WIRES = *PUBLIC_KEY_REGISTERS, CIPHERTEXT
_DSA_WIRES = DSA_POLYNOMIAL, *HIGH_BITS, VERDICT, SKIPPED, KEPT_COUNT, _COUNTER
#: In the place of a secret's shares: the key slot.
SLOT = np.zeros((LANES, 0), np.uint8)
ENTROPY_BYTES = 64  # for each run
_WRAPPED_BYTES = 96
# All that the sponge gives. Behind a shorter tag, a few more words of it are unmasked and dropped.
_TAG_BYTES = 136


def model(settings: Settings) -> Model:
    """The evaluation build of the profile, with the flaws planted."""
    return _model(settings.build, settings.flaws)


@cache
def _model(build: Profile, flaws: tuple[str, ...]) -> Model:
    return Model(build.name, planted_rtl(build, flaws), _watched(build))


def _watched(build: Profile) -> tuple[str, ...]:
    """The columns of `Recording.watched`."""
    return lines.WATCHED + _KEM_WIRES + _DSA_WIRES * (Family.DSA in build.families)


@contextmanager
def start(settings: Settings, noise: Noise, tally: Tally | None = None) -> Iterator[Core]:
    """A core after its reset, which takes its entropy from `noise`."""
    order = EvaluationBit.SHUFFLING_OFF * (not settings.shuffling)
    # The even lanes are those that reuse their shares, if any do.
    masks = settings.masks, settings.masks_fresh_shares
    even, odd = (order | EvaluationBit.MASKS_OFF * (not on) for on in masks)
    with model(settings).start(even, odd) as lanes:
        yield Core(lanes, settings, noise, tally)


class Core:
    """Runs each command in every lane."""

    #: Of the measured command.
    recording: Recording

    def __init__(self, lanes: Lanes, settings: Settings, noise: Noise, tally: Tally | None) -> None:
        self._lanes, self._settings, self._noise, self._tally = lanes, settings, noise, tally
        self._level = settings.parameters.level
        self._kem, self._dsa = KEM_SETS[self._level], DSA_SETS[self._level]
        self._traces = 0

    def measure(self, traces: int) -> None:
        """Count the next command's toggles in that many traces, and pin the declassified values."""
        self._traces = traces
        for register in self._settings.declassified:
            self._lanes.pin(register)

    def held_by(self, register: str) -> NDArray[np.uint64]:
        """What a register of unmasked values held in each cycle, in the first lane."""
        return self.recording.watched[:, _watched(self._settings.build).index(register)]

    def keygen(self, seed: Rows) -> tuple[Rows, Rows]:
        """(ek, dk) from d and z."""
        ek = _room(self._kem.ek_bytes)
        dk = _room(self._kem.dk_bytes + POLY_BYTES * self._kem.k + SECRET_BYTES)
        self._run("keygen", seed, ek, dk)
        return ek, join_key(dk)

    def encaps(self, ek: Rows, m: Rows) -> tuple[Rows, Rows]:
        """(ciphertext, shared secret)."""
        c, key = _room(self._kem.c_bytes), _room(2 * SECRET_BYTES)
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

    def dsa_keygen(self, seed: Rows) -> tuple[Rows, Rows]:
        """(pk, sk) from ξ."""
        s = self._dsa
        pk, sk = _room(s.pk_bytes), _room(s.sk_bytes + SECRET_BYTES + sum(s.sk_parts[1:3]))
        self._run("dsa_keygen", seed, pk, sk)
        return pk, join_dsa_key(s, sk)

    def dsa_check(self, sk: Rows) -> Rows:
        """The public key."""
        self._run("dsa_check_sk", sk, pk := _room(self._dsa.pk_bytes))
        return pk

    def dsa_store(self, seed: Rows) -> None:
        self._run("dsa_store", seed)

    def sign(self, sk: Rows, rnd: Rows, message: Rows) -> Rows:
        self._run("dsa_sign", sk, rnd, message, signature := _room(self._dsa.sig_bytes))
        return signature

    def end_in_second_attempt(self) -> None:
        """End the next command once its y has replaced the first attempt's, and w₁ begins."""
        watched = _watched(self._settings.build)
        self._lanes.end_after([watched.index(_COUNTER), watched.index(self._settings.high_bits)])

    def _run(self, command: str, *buffers: Rows, entropy: Rows | None = None) -> None:
        if entropy is None:
            entropy = self._noise.rows(ENTROPY_BYTES * self._settings.build.runs)
        rows = list(map(np.ascontiguousarray, buffers))
        traces, self._traces = self._traces, 0
        tally = self._tally if traces else None
        recording = self._lanes.run(command, self._level, rows, entropy, tally, traces // 2)
        if traces:
            self.recording = recording


def _room(length: int) -> Rows:
    return np.zeros((LANES, length), np.uint8)
