"""No command relies on what an earlier one left behind, or is upset by it."""

import hashlib
import itertools

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512, ML_KEM_768
from support import MUTATING, SIZES, flip, sample, set_bits, sign_counting_attempts

from kyanite._runtime.device import Device, get_device
from kyanite._spec.generated.registers import ControlBit, Register
from kyanite.errors import InputError, InvalidSignature, KyaniteError

CUTS = 24
# Key generation uses other seeds, so that its leftovers are of no use to the other commands.
SEED, OTHER_SEED, M = bytes(range(64)), bytes(range(64, 128)), bytes(range(200, 232))
EK, DK = ML_KEM_512.key_derive(SEED)
K, C = ML_KEM_512._encaps_internal(EK, M)
PK, SK = ML_DSA_44.key_derive(SEED[:32])
MESSAGE = next(  # with one rejection: both paths of the loop, in few cycles
    bytes([n])
    for n in range(256)
    if sign_counting_attempts(ML_DSA_44, SK, bytes([0, 0, n]))[1] == 2
)
SIGNATURE = ML_DSA_44.sign(SK, MESSAGE, deterministic=True)

# Each command, and its value or the reason for its refusal.
COMMANDS = {
    "kem_keygen": (lambda d: d.kem_keygen(1, OTHER_SEED), ML_KEM_768.key_derive(OTHER_SEED)),
    "kem_encaps": (lambda d: d.kem_encaps(0, EK, M), (C, K)),
    "kem_decaps": (lambda d: d.kem_decaps(0, DK, C), K),
    "kem_check_ek": (lambda d: d.kem_check_ek(0, EK), None),
    "kem_check_dk": (lambda d: d.kem_check_dk(0, DK), None),
    "kem_pairwise": (lambda d: d.kem_pairwise(0, DK, M), None),
    "dsa_keygen": (lambda d: d.dsa_keygen(0, M), ML_DSA_44.key_derive(M)),
    "dsa_sign": (lambda d: d.dsa_sign(0, SK, MESSAGE, rnd=bytes(32)), SIGNATURE),
    "dsa_verify": (lambda d: d.dsa_verify(0, PK, SIGNATURE, MESSAGE), None),
    "dsa_check_sk": (lambda d: d.dsa_check_sk(0, SK), PK),
    "hash": (lambda d: d.hash(2, M, 200), hashlib.shake_128(M).digest(200)),
    "forged ciphertext": (
        lambda d: d.kem_decaps(0, DK, flip(C, 0)),
        ML_KEM_512.decaps(DK, flip(C, 0)),
    ),
    "bad ek": (lambda d: d.kem_encaps(0, set_bits(EK, 0, 12, 4095), M), "modulus"),
    "bad sk": (lambda d: d.dsa_sign(0, set_bits(SK, 1024, 3, 7), b"", rnd=M), "sk_range"),
    "bad signature": (lambda d: d.dsa_verify(0, PK, flip(SIGNATURE, -1, 255), b""), "signature"),
}


def run(device, name):
    """Check a command's outcome, and return its cycles."""
    command, expected = COMMANDS[name]
    try:
        outcome = command(device).value
    except InputError as error:
        outcome = error.reason
    except InvalidSignature:
        outcome = "signature"
    assert outcome == expected, name
    return device.simulator.command_cycles


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_every_command_from_reset(profile):
    for seed, name in enumerate(COMMANDS, start=1):
        assert run(Device(profile, seed=seed), name) > 0


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_every_ordered_pair_of_commands(rng, profile):
    device, cycles = get_device(profile), {}
    pairs = list(itertools.product(COMMANDS, repeat=2))
    for pair in pairs if MUTATING else sample(rng, pairs, 15):
        for name in pair:
            taken = run(device, name)
            assert cycles.setdefault(name, taken) == taken, pair


@pytest.mark.sampled(2)
@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("profile", SIZES)
def test_a_command_is_not_upset_by_an_aborted_run_of_itself(rng, profile, name):
    """The cuts are spread over the command, so each unit is stopped in the midst of its work."""
    device = get_device(profile)
    taken = run(device, name)
    # An abort needs some cycles to arrive.
    last = taken - 16
    cuts = [1 + int((n + rng.random()) * last / CUTS) for n in range(CUTS)]
    for cycle in cuts if MUTATING else sample(rng, cuts, 3):
        abort = device.simulator.bus(intrusion=(cycle, Register.CONTROL, ControlBit.ABORT))
        with abort, pytest.raises(KyaniteError):
            COMMANDS[name][0](device)
        assert run(device, name) == taken, cycle
