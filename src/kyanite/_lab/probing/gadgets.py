"""The parts of the masked core that are probed, each with the way in which the core drives it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from kyanite._lab.probing import wrappers
from kyanite._lab.probing.description import Gadget, Port
from kyanite._spec.formats import DECODINGS, ENCODINGS, DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Absorb, Buffer

KEM_Q, DSA_Q = 3329, 8380417

Public = dict[str, Sequence[int]]

_RANDOM_BITS = [Port("random_i")]
_STEADY_FLAG = Port("flag_i", schedule=(0,))
_NO_WIPE: Public = {"clear_i": [0]}
_SEND_BOTH = 2
_SHARE_WORDS = 8
_BEATS = 2 * _SHARE_WORDS  # of a secret in a stream
_KECCAK_PHASES = 5
_ROUNDING_CYCLES, _HIGH_BITS_CYCLES = 31, 6
# By η, the half-bytes that ExpandS keeps. The others are no secret.
_KEPT = {2: range(15), 4: range(9)}
# The valid signal of one share in a stream, which pauses before its last word and after it.
_PAUSING_SHARE = [1] * (_SHARE_WORDS - 1) + [0, 1, 0]


def _pipeline(
    module: str,
    parameters: Mapping[str, int],
    operands: Sequence[Port],
    result: Port,
    latency: int,
    public: Public = _NO_WIPE,
) -> Gadget:
    """It fills, stalls for a cycle and goes on, and is probed in the stall and after it.

    The operands wait with the pipeline. The random bits do not.
    """
    enable = [1] * (latency + 1) + [0, 1]
    waiting = (0, *accumulate(enable))
    secret = [replace(port, schedule=port.schedule or waiting) for port in operands]
    cycles = [latency + 2, latency + 3]
    public = public | {"enable_i": enable}
    return Gadget(module, parameters, secret, _RANDOM_BITS, result, cycles, public)


def _stream(name: str, valid: Sequence[int], secrets: Sequence[int]) -> Port:
    """Those secrets, a beat in each valid cycle. The port shows a beat until it has been taken."""
    beats = [_BEATS * secret + beat for secret in secrets for beat in range(_BEATS)]
    taken = (min(count, len(beats) - 1) for count in accumulate(valid, initial=0))
    return Port(name, schedule=tuple(beats[count] for count in taken), turn=_SHARE_WORDS)


def dom_and(width: int) -> Gadget:
    operands = [Port("a_i"), Port("b_i"), Port("addend_i")]
    return _pipeline("kyanite_dom_and", {"Width": width}, operands, Port("result_o"), 1)


def select(width: int) -> Gadget:
    """One flag, which keeps its sharing, chooses between two streams of words."""
    operands = [_STEADY_FLAG, Port("first_i"), Port("second_i")]
    gadget = _pipeline("select", {"Width": width}, operands, Port("result_o"), 1)
    return replace(gadget, wrapper=wrappers.SELECT)


def selection() -> Gadget:
    """The whole unit. Two secrets come in a share at a time, and the chosen one leaves so."""
    valid = [0, *_PAUSING_SHARE * 4]
    ready = [1] * (len(valid) + 4) + [0, 0, 1]
    public: Public = {"clear_i": [1, 0], "valid_i": valid, "ready_i": ready}
    public |= {"settled_i": [1], "selects_i": [1]}
    secret = [_STEADY_FLAG, _stream("data_i", valid, [0, 1])]
    cycles = range(1, len(valid) + _BEATS)
    return Gadget("kyanite_masked_select", {}, secret, _RANDOM_BITS, Port("data_o"), cycles, public)


def sponge_input() -> Gadget:
    """A secret comes in, its block is taken, and the same shares come in again."""
    message = [*_PAUSING_SHARE * 2, 0, 0]
    valid, idle = [0, *message * 2], [0] * len(message)
    last = len(message) - 4
    absorb = [Absorb.LAST if cycle == last else Absorb.MORE for cycle in range(len(message))]
    public: Public = {"clear_i": [1, 0], "valid_i": valid, "absorb_i": [Absorb.MORE, *absorb * 2]}
    public |= {"block_taken_i": [*idle, 1, 0], "fill_i": [4], "hash_i": [0]}
    public |= {name: [0] for name in ("launch_i", "nonce_i", "nonce_bytes_i", "blocks_i")}
    secret, result = [_stream("data_i", valid, [0, 0])], Port("phase_o")
    return Gadget(
        "kyanite_masked_sponge_input", {}, secret, [], result, range(1, len(valid)), public
    )


def slots() -> Gadget:
    """A secret is written, and read twice. The first reading pauses."""
    writes = [1] * _BEATS + [0]
    reads = [0] * len(writes) + _PAUSING_SHARE * 2 + [1] * _BEATS + [0]
    moves = accumulate([*writes[:-1], *reads[_BEATS:]], initial=0)
    public: Public = {"write_i": writes, "read_i": reads, "row_i": [at % _BEATS for at in moves]}
    secret, result = [_stream("write_data_i", writes, [0])], Port("read_data_o")
    cycles = range(1, len(reads))
    return Gadget("slots", {}, secret, _RANDOM_BITS, result, cycles, public, wrappers.SLOTS)


def store(shares: int = 2) -> Gadget:
    """It stores a secret from the sponge. That passes by to another unit, and is then copied."""
    start, passing = [0] * 6, [1] * _BEATS
    squeezes = [0, *start, *_PAUSING_SHARE * 2]
    push_copy = len(squeezes) + _BEATS
    valid = [*squeezes, *passing, *start, *_PAUSING_SHARE * 2]
    public: Public = {
        "clear_i": [1, 0],
        "push_i": [cycle in (1, push_copy) for cycle in range(push_copy + 2)],
        "squeezes_i": squeezes,
        "copies_i": [0] * push_copy + [1] + valid[push_copy + 1 :],
        "fields_i": [Buffer.STASH],
    }
    public |= {name: [0] for name in ("routes_i", "descriptor_i", "dma_ready_i")}
    secret, result = [_stream("data_i", valid, [0, 0, 0])], Port("inner_data_o")
    cycles = range(1, len(valid) + 3)
    return Gadget("store", {"Shares": shares}, secret, [], result, cycles, public, wrappers.STORE)


def keccak() -> Gadget:
    """The pass that takes a secret into a state of zeros, a round, a stall, and the next round."""
    enable = [1] * 2 * _KECCAK_PHASES + [0, 1]
    steps = list(accumulate(enable, initial=0))
    public = _NO_WIPE | {
        "enable_i": enable,
        "zero_i": [0],
        "adds_i": [0] + [1] * (_KECCAK_PHASES - 1) + [0],
        "phase_i": [step % _KECCAK_PHASES for step in steps],
        "round_i": [(step // _KECCAK_PHASES - 1) % 32 for step in steps],
    }
    secret, result, cycles = [Port("secret_i")], Port("part_o"), range(1, len(steps))
    return Gadget("keccak", {}, secret, _RANDOM_BITS, result, cycles, public, wrappers.KECCAK)


def chi(width: int) -> Gadget:
    return _pipeline("kyanite_masked_chi", {"Width": width}, [Port("rows_i")], Port("rows_o"), 1)


def a2b(width: int) -> Gadget:
    addends = [Port("addends_i", 1 << width)]
    return _pipeline("kyanite_masked_a2b", {"Width": width}, addends, Port("sum_o"), width + 1)


def compress(modulus: int, bits: int, d: int) -> Gadget:
    return _pipeline(
        "kyanite_masked_compress",
        {"Modulus": modulus, "Bits": bits},
        [Port("shares_i", modulus)],
        Port("result_o"),
        bits + (9 * modulus // 4).bit_length() + 3,
        _NO_WIPE | {"half_i": [1 << bits - d]},
    )


def b2a(modulus: int, weights: Sequence[int], offset: int = 0) -> Gadget:
    result = Port("sum_o", modulus)
    packed = sum(weight % modulus << b * result.value_bits for b, weight in enumerate(weights))
    gadget = _pipeline(
        "kyanite_masked_b2a",
        {"Modulus": modulus, "Bits": len(weights)},
        [Port("bits_i")],
        result,
        2 * len(weights) + 1,
        {"weights_i": [packed], "offset_i": [offset]},
    )
    # Its mask comes from a register, which stalls too.
    return replace(gadget, random=[Port("mask_i", modulus, gadget.secret[0].schedule)])


def all_set(width: int, period: int) -> Gadget:
    """A clear, three words as close as they may be, a late one, and the time to settle."""
    settling = [0] * (width.bit_length() + 1)
    valid = [0, 0, 1, 0, 1, 0, 1, 0, *settling, *settling, 1, 0, *settling]
    return Gadget(
        "kyanite_masked_all",
        {"Width": width},
        [Port("bits_i", schedule=tuple(cycle // period for cycle in range(len(valid) + 1)))],
        _RANDOM_BITS,
        Port("all_o"),
        range(1, len(valid) + 1),
        {"clear_i": [1, 0], "valid_i": valid},
    )


def binomial(width: int) -> Gadget:
    """Two B2A gadgets with the logic in front of them, and masks as the core makes them."""
    public: Public = {"clear_i": [1, 0], "valid_i": [1], "width_i": [width]}
    result = Port("words_o", KEM_Q)
    return _pipeline("kyanite_masked_binomial", {}, [Port("bits_i")], result, 15, public)


def sender() -> Gadget:
    """Both shares of two secrets go out through one port, whose reader pauses once."""
    ready = [1] * 20 + [0] * 4 + [1]
    public = {"clear_i": [1, 0], "valid_i": [0, 1], "send_i": [_SEND_BOTH], "ready_i": ready}
    words, result = [Port("shares_i")], Port("data_o")
    return Gadget("kyanite_share_sender", {}, words, [], result, range(1, 41), public)


def _half_bytes(eta: int) -> Port:
    return Port("bits_i", 16, among=_KEPT[eta], xor=True)


def bounded(eta: int) -> Gadget:
    public = _NO_WIPE | {"eta_4_i": [eta == 4]}
    return _pipeline("kyanite_masked_bounded", {}, [_half_bytes(eta)], Port("bits_o"), 4, public)


def coefficients(format: DecodeFormat) -> Gadget:
    """The B2A gadget of 20 bits with the logic in front of it, and masks as the core makes them."""
    rejects = format in (DecodeFormat.BOUNDED2, DecodeFormat.BOUNDED4)
    bits = _half_bytes(DECODINGS[format].value) if rejects else Port("bits_i")
    public: Public = {"start_i": [1, 0], "valid_i": [0, 0, 1], "format_i": [format], **_NO_WIPE}
    latency = 44 + 4 * rejects
    gadget = _pipeline("coefficients", {}, [bits], Port("words_o"), latency, public)
    return replace(gadget, wrapper=wrappers.COEFFICIENTS)


def rounding(format: EncodeFormat, result: str, among: range | None = None) -> Gadget:
    """The scaling of each share, both adders, and what the format makes of their sums."""
    latency = _ROUNDING_CYCLES + _HIGH_BITS_CYCLES * bool(among)
    operands, public = [Port("shares_i", DSA_Q, among=among)], _NO_WIPE | {"format_i": [format]}
    gadget = _pipeline("rounding", {}, operands, Port(result), latency, public)
    return replace(gadget, wrapper=wrappers.ROUNDING)


def high_bits(format: EncodeFormat, high: int) -> Gadget:
    """It unmasks HighBits, so the secrets are all the coefficients that have those."""
    gamma2 = ENCODINGS[format].gamma2
    middle = 2 * gamma2 * high
    return rounding(format, "high_o", range(middle - gamma2 + bool(high), middle + gamma2 + 1))


def verdict() -> Gadget:
    """Four outcomes in a row and two late ones, of which at least one is a failure."""
    valid = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 1, 0]
    tests = [min(count, 5) for count in accumulate(valid, initial=0)]
    unmask = [0] * (len(valid) - 1) + [1, 0]
    public: Public = {"clear_i": [1, 0], "valid_i": valid, "test_i": tests, "unmask_i": unmask}
    outcomes = [Port("outcomes_i", 64, (0,), among=range(63), xor=True)]
    result, cycles = Port("verdict_o"), range(1, len(valid) + 9)
    return Gadget("verdict", {}, outcomes, _RANDOM_BITS, result, cycles, public, wrappers.VERDICT)


def joiner() -> Gadget:
    """Coefficients that are not to be unmasked pass its inputs. It takes no share, then one."""
    public = _NO_WIPE | {"enable_i": [1, 1, 1, 0, 1], "takes_i": [0, 0, 1, 1, 1, 0]}
    shares, result = [Port("shares_i", DSA_Q)], Port("word_o")
    return Gadget("kyanite_share_joiner", {}, shares, [], result, range(1, 9), public)


#: Those that only a profile with ML-DSA has.
DSA_GADGETS = {
    "bounded-2": bounded(2),
    "bounded-4": bounded(4),
    "expand-s": coefficients(DecodeFormat.BOUNDED2),
    "expand-mask": coefficients(DecodeFormat.GAMMA19),
    "norm-z": rounding(EncodeFormat.NORM_Z44, "within_o"),
    "norm-r0": rounding(EncodeFormat.LOW_NORM44, "within_o"),
    "encode-s": rounding(EncodeFormat.ETA4, "top_o"),
    "high-44": high_bits(EncodeFormat.HIGH88, 0),
    "high-16": high_bits(EncodeFormat.HIGH32, 9),
    "verdict": verdict(),
    "joiner": joiner(),
}
#: Each gadget as the core uses it, then at another width or modulus.
GADGETS = {
    "and-32": dom_and(32),
    "and-1": dom_and(1),
    "select-32": select(32),
    "selection": selection(),
    "sponge-input": sponge_input(),
    "slots": slots(),
    "store": store(),
    "keccak": keccak(),
    "chi-80": chi(80),
    "chi-1": chi(1),
    "a2b-24": a2b(24),
    "a2b-4": a2b(4),
    "compress-3329": compress(KEM_Q, 11, 10),
    "compress-8380417": compress(DSA_Q, 4, 4),
    "b2a-3329": b2a(KEM_Q, [1] * 6, KEM_Q - 3),
    "b2a-13": b2a(13, [1, 7, -1], 5),
    "b2a-8380417": b2a(DSA_Q, [-1, -2, -4], 4),
    "binomial-3": binomial(6),
    "binomial-2": binomial(4),
    "message": binomial(1),
    "sender": sender(),
    "all-32": all_set(32, period=1),
    "all-32-held": all_set(32, period=2),
    "all-4": all_set(4, period=1),
    **DSA_GADGETS,
}
