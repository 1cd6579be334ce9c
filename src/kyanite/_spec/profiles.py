"""The named builds of the coprocessor. Each is a row that lists its units and its resources."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from kyanite._spec.algorithms import DSA_SETS
from kyanite._spec.formats import DecodeFormat, EncodeFormat
from kyanite._spec.front_ends import WINDOW_BYTES
from kyanite._spec.rows import Family
from kyanite._spec.units import (
    Arithmetic,
    Channel,
    Curve,
    Guard,
    Packer,
    Ring,
    Sampler,
    Sponge,
    Tiles,
)


@dataclass(frozen=True, kw_only=True)
class Profile:
    """One build. No field is worked out from another: the properties only do sums on them."""

    name: str
    families: frozenset[Family]  # of operations

    arithmetic: Arithmetic
    channels: tuple[Channel, ...]
    packer: Packer
    curve: Curve = Curve.NONE
    guard: Guard = Guard.NONE
    hints: bool = False  # ML-DSA's hint encoder and decoder, beside the packer
    key_slots: int = 8  # 0 leaves out the key unit
    slot_ram: bool = False  # the slots' contents lie in a RAM, and not in registers
    formats: tuple[DecodeFormat | EncodeFormat, ...] = ()  # if it has only some of its rings'
    fused_passes: bool = False  # the lanes can do two passes' work in one
    trailing_loads: bool = False  # a LOAD can follow a PACK through the stash
    chained_packs: bool = False  # a PACK can begin while the one before it is being stored
    program_ram: bool = False
    shares: int = 1  # of every secret
    evaluation: bool = False  # the host can switch masks and shuffling off

    lanes: int  # words in a row of the polynomial memory
    bus_bytes: int  # the width of the DMA bus and of every byte stream
    codec_words: int  # a cycle, through a sampler or the packer
    tiles: tuple[Tiles, ...]  # for each ring that the units compute in; the rings share the memory
    memory_banks: int = 2  # in each part of the polynomial memory
    memory_ports: int = 2
    stash_bytes: int = 8192  # 0 leaves out the stash
    window_bytes: int = WINDOW_BYTES  # of each buffer RAM, in a build without DMA
    staging_rows: int = 0  # beats of input that a DMA fetches ahead; 0 also leaves out the queue
    block_rom_words: int = 8192  # of microcode in block RAM; the rest is left to synthesis
    block_rom_twiddles: bool = False  # the twiddles are meant for block RAM too
    keccak_rounds: int = 1  # in a cycle
    keccak_fold: int = 1  # the cycles that Sponge.FOLDED takes for a round

    # Of Arithmetic.SCHOOLBOOK and Arithmetic.KARATSUBA.
    multiplier_width: int = 256  # products a cycle, in each base multiplier
    pipeline_stages: int = 0  # extra ones: after the memory, then inside the multiplier

    @property
    def kem(self) -> bool:
        return Family.KEM in self.families

    @property
    def dsa(self) -> bool:
        return Family.DSA in self.families

    @property
    def verifies(self) -> bool:
        """Whether it verifies ML-DSA signatures, with or without the rest of the scheme."""
        return self.dsa or Family.VERIFY in self.families

    @property
    def completes_inverse(self) -> bool:
        """Whether the inverse transform needs no pass after it."""
        return self.fused_passes and self.arithmetic is not Arithmetic.SHUFFLED_LANES

    @property
    def stacks_keys(self) -> bool:
        """Whether two polynomials of a key can share a transform. Shares could not be parted."""
        return self.completes_inverse and self.shares == 1

    @property
    def runs(self) -> int:
        """Of each command's programs."""
        return 2 if self.guard is Guard.TWICE else 1

    @property
    def sponges(self) -> int:
        """The number of channels, counting one whose sponge is left out."""
        return len(self.channels)

    @property
    def units(self) -> tuple[Enum, ...]:
        """Those that it chooses among several of their kind."""
        in_channels = (unit for each in self.channels for unit in each)
        return (self.arithmetic, *in_channels, self.packer, self.curve, self.guard)

    @property
    def rings(self) -> tuple[Ring, ...]:
        return tuple(tiles.ring for tiles in self.tiles)

    def has_format(self, format: DecodeFormat | EncodeFormat) -> bool:
        return not self.formats or any(format is each for each in self.formats)

    def tiles_for(self, whole_words: bool) -> Tiles:
        """Those of the ring with one coefficient in a word, or of the ring with two."""
        return next(tiles for tiles in self.tiles if tiles.ring.whole_words == whole_words)

    @property
    def bank_rows(self) -> tuple[int, int]:
        """The depth of a bank in the work part of the polynomial memory, and in the shared part."""
        row_words = self.memory_banks * self.lanes
        work = max(tiles.work * tiles.ring.words for tiles in self.tiles)
        shared = max(tiles.shared * tiles.ring.words for tiles in self.tiles)
        return work // row_words, shared // row_words

    def wipe_cycles(self, rows: int) -> int:
        """For that many rows of each bank. A single port reads in every second cycle."""
        return rows * 2 // self.memory_ports


_COMMON = frozenset({Family.HASH, Family.KEYS})
_HSM = frozenset({Family.HSM, Family.KMAC})
_KEM = _COMMON | _HSM | {Family.KEM, Family.PROGRAMS}
_DSA = _COMMON | _HSM | {Family.DSA, Family.PROGRAMS}
_PLAIN = Channel(Sponge.PLAIN, Sampler.MODULAR)

_MID = Profile(
    name="mid",
    families=_KEM | _DSA,
    arithmetic=Arithmetic.LANES,
    channels=(_PLAIN,),
    packer=Packer.MODULAR,
    hints=True,
    fused_passes=True,
    trailing_loads=True,
    chained_packs=True,
    program_ram=True,
    lanes=4,
    bus_bytes=8,
    codec_words=4,
    tiles=(Tiles(Ring.KEM, 32, 32), Tiles(Ring.DSA, 32, 32)),
    staging_rows=256,
    block_rom_twiddles=True,
)
# Its slots lie in a RAM, since it is short of logic and wires on an ECP5, and not of block RAM.
_FAST = replace(_MID, name="fast", channels=(_PLAIN, _PLAIN), lanes=8, slot_ram=True)
# One lane overlaps less, and can do with fewer tiles.
_LIGHT = replace(
    _MID,
    name="light",
    chained_packs=False,
    lanes=1,
    bus_bytes=4,
    codec_words=1,
    tiles=(Tiles(Ring.KEM, 16, 16), Tiles(Ring.DSA, 16, 32)),
    staging_rows=0,
    block_rom_words=2560,
    block_rom_twiddles=False,
)


# A scheme keeps its tiles, so that a build of one scheme runs the same programs as a build of both.
def _kem_only(size: Profile) -> Profile:
    return replace(size, name=f"{size.name}-kem", families=_KEM, tiles=size.tiles[:1], hints=False)


def _dsa_only(size: Profile) -> Profile:
    return replace(size, name=f"{size.name}-dsa", families=_DSA, tiles=size.tiles[1:])


_LIGHT_KEM = replace(_kem_only(_LIGHT), families=_KEM - _HSM, block_rom_words=1024)
_SIZES = (
    *(_LIGHT, _LIGHT_KEM, _dsa_only(_LIGHT)),
    *(_MID, _kem_only(_MID), _dsa_only(_MID)),
    *(_FAST, _kem_only(_FAST), _dsa_only(_FAST)),
)

# Too few tiles to keep a signing key's polynomials: the assembler makes them again when needed.
_TINY = replace(
    _LIGHT,
    name="tiny",
    fused_passes=False,
    trailing_loads=False,
    families=_COMMON | {Family.KEM, Family.DSA},
    channels=(Channel(Sponge.FOLDED, Sampler.MODULAR),),
    keccak_fold=4,
    slot_ram=True,
    program_ram=False,
    tiles=(Tiles(Ring.KEM, 16, 16), Tiles(Ring.DSA, 16, 16)),
    block_rom_words=8192,
    block_rom_twiddles=True,
)
_TINY_KEM = replace(_kem_only(_TINY), families=_COMMON | {Family.KEM})
_TINY_DSA = replace(_dsa_only(_TINY), families=_COMMON | {Family.DSA})
_TINY_VERIFY = replace(
    _TINY_DSA,
    name="tiny-verify",
    families=frozenset({Family.HASH, Family.VERIFY}),
    key_slots=0,
    slot_ram=False,
    formats=(
        *(DecodeFormat[name] for name in ("DSA_UNIFORM", "T1", "GAMMA17", "GAMMA19")),
        *(DecodeFormat[f"BALL{s.tau}"] for s in DSA_SETS),
        *(EncodeFormat[f"NORM_Z{s.k}{s.ell}"] for s in DSA_SETS),
        *(EncodeFormat.USE_HINT88, EncodeFormat.USE_HINT32),
    ),
    tiles=(Tiles(Ring.DSA, 8, 4),),
    stash_bytes=4096,
)
_TINIES = (_TINY, _TINY_KEM, _TINY_DSA, _TINY_VERIFY)

_HYBRID = replace(
    _MID, name="hybrid", families=_MID.families | {Family.X25519, Family.XWING}, curve=Curve.X25519
)

_POLY = Profile(
    name="poly",
    families=frozenset({Family.POLY}),
    arithmetic=Arithmetic.LANES,
    channels=(Channel(Sponge.NONE, Sampler.WORDS),),
    packer=Packer.WORDS,
    key_slots=0,
    lanes=1,
    bus_bytes=4,
    codec_words=1,
    tiles=(Tiles(Ring.KEM, 16, 16),),
    stash_bytes=0,
    block_rom_words=0,
)

_MASKED = Profile(
    name="masked",
    families=_COMMON | {Family.KEM, Family.MASKS, Family.HSM},
    arithmetic=Arithmetic.SHUFFLED_LANES,
    channels=(_PLAIN, Channel(Sponge.MASKED, Sampler.MASKED)),
    packer=Packer.MASKED,
    fused_passes=True,
    shares=2,
    lanes=2,
    bus_bytes=4,  # on a wider bus, the two shares of a word would meet in the load unit's queue
    codec_words=2,
    tiles=(Tiles(Ring.KEM, 16, 16),),
    block_rom_words=2048,
)

_HARDENED = replace(
    _MASKED,
    name="hardened",
    families=_MASKED.families | {Family.DSA, Family.DSA_MASKS},
    arithmetic=Arithmetic.HALVED_LANES,
    channels=(Channel(Sponge.WIDE, Sampler.MODULAR), _MASKED.channels[1]),
    guard=Guard.TWICE,
    hints=True,
    lanes=4,
    tiles=(Tiles(Ring.KEM, 16, 16), Tiles(Ring.DSA, 32, 32)),
    stash_bytes=16384,  # for a slot's key in shares, beside the public key that is hashed
    window_bytes=2 * WINDOW_BYTES,
    block_rom_words=8192,
    block_rom_twiddles=True,
)

_SABER = Profile(
    name="saber",
    families=_COMMON | {Family.SABER},
    arithmetic=Arithmetic.SCHOOLBOOK,
    channels=(Channel(Sponge.PLAIN, Sampler.SABER),),
    packer=Packer.SABER,
    lanes=16,
    bus_bytes=8,
    codec_words=4,
    tiles=(Tiles(Ring.SABER, 0, 32),),
    memory_banks=1,
    stash_bytes=4096,  # it keeps no key there
    pipeline_stages=1,
)
_SABER_KARATSUBA = replace(
    _SABER, name="saber-karatsuba", arithmetic=Arithmetic.KARATSUBA, multiplier_width=128
)

PROFILES: dict[str, Profile] = {
    profile.name: profile
    for profile in (*_SIZES, *_TINIES, _HYBRID, _POLY, _MASKED, _HARDENED, _SABER, _SABER_KARATSUBA)
}

#: The nine builds of the three sizes.
SCHEME_PROFILES = tuple(profile.name for profile in _SIZES)

#: The four smallest, which load no programs.
TINY_PROFILES = tuple(profile.name for profile in _TINIES)

#: Those that keep every secret in two shares.
MASKED_PROFILES = (_MASKED.name, _HARDENED.name)


def evaluation_build(profile: Profile) -> Profile:
    """A masked profile with the switches that the leakage lab needs. It is not for use."""
    return replace(profile, name=f"{profile.name}-evaluation", evaluation=True)


EVALUATION = evaluation_build(_MASKED)

DEFAULT_PROFILE = "mid"
#: Where X25519 and X-Wing run, if nothing chooses a device.
HYBRID_PROFILE = _HYBRID.name
