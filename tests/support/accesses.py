"""What each instruction touches, written apart from `kyanite._waits` to be set against it."""

import functools
from collections import defaultdict

from kyanite._spec import instructions as isa
from kyanite._spec.formats import ENCODINGS, DecodeFormat, EncodeFormat
from kyanite._spec.instructions import Absorb, Action, Buffer, Condition, Sink, Source, Unit
from kyanite._spec.saber_formats import SABER_ENCODINGS, SaberDecode
from kyanite._spec.units import Guard, Packer, Ring

_BY_OPCODE = {instruction.opcode: instruction for instruction in isa.INSTRUCTIONS}
_QUEUES = {"lanes": Unit.LANES, "load": Unit.LOAD, "store": Unit.STORE, "sampler": Unit.SAMPLER0}
_QUEUES["curve"] = Unit.CURVE
_FLAGS = {Sink.COMPARE: "reject", Sink.COMPARE_SECRET: "secret"}


@functools.cache
def fields(word):
    """The instruction, and its operands. One that it lacks is zero."""
    instruction, operands, at = _BY_OPCODE[word >> 42], defaultdict(int), 0
    for field in instruction.layout.fields:
        operands[field.name] = word >> at & (1 << field.bits) - 1
        at += field.bits + field.room
    return instruction, operands


class Step:
    """One word's unit, streams and accesses, each of which is "read", "write" or "raise"."""

    def __init__(self, profile, key_inside, word):
        instruction, self.o = fields(word)
        self.profile, self.key_inside, self.name = profile, key_inside, instruction.name
        self.saber, self.masked = profile.packer is Packer.SABER, profile.shares > 1
        self.channel = self.o["sampler"]
        self.unit = _QUEUES.get(instruction.unit)
        if instruction.unit == "sampler":
            self.unit += self.channel
        self.length = 32 * (self.o["length"] - 128) if self.o["length"] > 127 else self.o["length"]
        self.touches, self.gives, self.takes = {}, [], []
        getattr(self, f"_{instruction.unit}")()
        if self.unit is not None:
            self.touches["command"] = "read"
        self.launches = self.name == "SAMPLE" and not self.saber

    def _touch(self, how, *cells):
        self.touches.update(dict.fromkeys(cells, how))

    def _tile(self, how, operand, dsa):
        shared, number = divmod(operand | 32 * self.saber, 32)
        whole = self.saber or (Ring.DSA in self.profile.rings and (dsa or not self.profile.kem))
        self._touch(
            how, *((shared, h) for h in ([2 * number, 2 * number + 1] if whole else [number]))
        )

    def _bytes(self, how, buffer, length):
        lines = range(self.o["offset"], self.o["offset"] - (-length // 16))
        if buffer == Buffer.STASH:
            self._touch(how, *lines)
        elif buffer == Buffer.CURVE:
            self._touch(how, *(f"curve {line // 2}" for line in lines))
        elif (buffer, how) == (Buffer.MESSAGE, "write") and self.profile.guard is Guard.TWICE:
            pass  # μ goes to the guard, which only the second run reads
        elif buffer != Buffer.MASK_SEED:
            self._touch(how, "host")
        if buffer == Buffer.PRIVATE_KEY and self.key_inside:
            self._touch(how, *(self.profile.stash_bytes // 16 - 1 - line for line in lines))

    def _uses_masks(self, uses):
        if self.masked and uses:
            self._touch("read", "masks")

    def _lanes(self):
        o, dsa = self.o, self.name == "MAC" or self.o["dsa"]
        sources = ["u"] * o["has_u"] + ["w"] * self.name.startswith("MAC")
        sources += ["y"] * o["has_y"] + ["addend"] * o["has_addend"]
        for name in sources + ["v"] * (not self.saber or self.name == "MAC"):
            self._tile("read", o[name], dsa)
        for name in ["dst"] * (not self.saber or self.name == "SCALE") + ["copy"] * o["has_copy"]:
            self._tile("write", o[name], dsa)
        self._uses_masks(True)

    def _sampler(self):
        o = self.o
        self._uses_masks(self.channel)
        if o["reseed"]:
            self._touch("write", "masks")
        else:
            self._tile("write", 32 + o["dst"], o["format"] >= DecodeFormat.DSA_UNIFORM)
            name = (SaberDecode if self.saber else DecodeFormat)(o["format"]).name
            if name.startswith(("CHECKED", "WORDS", "SECRET")):
                self._touch("raise", "reject")
        if self.name == "UNPACK":
            self.takes += [f"sampler {self.channel}"] * (not o["zero"])
            return
        self._touch("write", f"output {self.channel}")
        if self.saber:
            self.takes.append("digest 0")
        else:
            self._touch("read", f"input {self.channel}", *["counter"] * o["add_counter"])

    def _load(self):
        o = self.o
        if self.name != "LITERAL":
            self._bytes("read", o["buffer"], self.length + 32 * (self.name == "LOAD_SELECT"))
        if self.name in ("LOAD_SELECT", "LOAD_CHOICES"):
            self._touch("read", "secret")
        if o["absorb"]:
            self._touch("write", f"input {self.channel}")
        self._uses_masks(o["absorb"] and self.channel)
        self._uses_masks(
            self.name != "LITERAL" and o["buffer"] in (Buffer.SEED, Buffer.PRIVATE_KEY)
        )
        self._uses_masks(self.name == "LOAD_CHOICES")
        self.gives += [f"digest {self.channel}"] * (o["absorb"] in (Absorb.LAST, Absorb.CSHAKE))
        self.gives += [f"sampler {self.channel}"] * o["to_sampler"] + ["store"] * o["to_store"]

    def _store(self):
        o, length, packs = self.o, self.length, self.name == "PACK"
        if packs:
            form = (SABER_ENCODINGS if self.saber else ENCODINGS)[o["format"]]
            name = "" if self.saber else EncodeFormat(o["format"]).name
            length = 32 * form.width * (2 if o["sharing"] == isa.Sharing.KEPT else 1)
            self._tile("read", 32 + o["src"], form.dsa)
            self._touch("raise", *["reject"] * any(w in name for w in ("NORM", "USE", "MAKE")))
            self._touch("read", *["limit"] * any(w in name for w in ("USE", "MAKE")))
        elif o["source"] in (Source.SPONGE, Source.MIXED):
            self.takes.append(f"digest {self.channel}")
            self._touch(
                "write", f"output {self.channel}", *[f"input {self.channel}"] * (not length)
            )
        elif o["source"] == Source.HINTS or o["sink"] == Sink.HINTS:
            self._touch("read", "limit")
        self._uses_masks(packs or self.channel)
        if o["sink"] in _FLAGS or o["source"] in (Source.LOAD, Source.MIXED):
            self.takes.append("store")
        if o["sink"] in _FLAGS:
            self._touch("raise", _FLAGS[o["sink"]])
        elif (o["sink"] == Sink.WRITE or packs) and (length or not packs):
            self._bytes("write", o["buffer"], length)
            if o["sink"] == isa.PackSink.MIRROR:
                self._bytes("write", Buffer.STASH, length)

    def _curve(self):
        self._touch("read", "curve 0", "curve 1")
        self._touch("write", "curve 2", *["curve 1"] * self.o["base"])
        self._touch("raise", *["reject"] * self.o["checks"])

    def _sequencer(self):
        if self.name == "BRANCH" and self.o["condition"] == Condition.REJECT:
            self._touch("read", "reject")
        if self.name == "CONTROL":
            written = {
                Action.RETRY: ["reject", "counter"],
                Action.HINT_LIMIT: ["limit"],
                Action.END: ["command"],
            }
            self._touch("write", *written.get(self.o["action"], []))
            self._touch("read", *["reject"] * (self.o["action"] == Action.REQUIRE))

    def conflicts(self, other):
        ways = ({self.touches[c], other.touches[c]} for c in self.touches.keys() & other.touches)
        return any(way not in ({"read"}, {"raise"}) for way in ways)
