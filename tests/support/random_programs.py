"""Programs of random public steps, which reuse a little stash and few tiles again and again."""

from kyanite._spec.formats import DECODINGS, ENCODINGS
from kyanite.microcode import MESSAGE, Buffer, DecodeFormat, EncodeFormat, Error, Function

H = Function.SHAKE256
_SAMPLED = {False: ["KEM_UNIFORM", "CBD2", "CBD3"], True: ["BOUNDED2", "GAMMA17", "BALL39"]}
_UNPACKED = {False: ["PLAIN12", "DECOMPRESS1", "CBD2"], True: ["ETA2", "T1"]}
_PACKED = {False: ["PLAIN12", "COMPRESS1", "COMPRESS4"], True: ["ETA4", "T0", "HIGH32"]}
_ROOM = 1024


class _Writer:
    def __init__(self, p, rng):
        self.p, self.rng, self.polys = p, rng, {False: [], True: []}
        self.room = p.copy(p.buffer(Buffer.DATA, _ROOM))
        self.fail = lambda check: p.require(Error.DIGEST, check)

    def bytes(self, length):
        start = 16 * self.rng.randrange((_ROOM - length) // 16 + 1)
        return self.room[start : start + length]

    def poly(self, dsa):
        if not self.polys[dsa]:
            self.rng.choice([self.sample, self.unpack])(dsa)
        return (
            self.polys[dsa].pop() if self.rng.random() < 0.6 else self.rng.choice(self.polys[dsa])
        )

    def sample(self, dsa):
        format = DecodeFormat[self.rng.choice(_SAMPLED[dsa])]
        self.polys[dsa].append(self.p.sample(format, H, self.bytes(32), bytes(2), add_counter=True))

    def unpack(self, dsa):
        format = DecodeFormat[self.rng.choice(_UNPACKED[dsa])]
        self.polys[dsa].append(self.p.unpack(format, self.bytes(32 * DECODINGS[format].width)))

    def pack(self, dsa):
        format = EncodeFormat[self.rng.choice(_PACKED[dsa])]
        self.p.pack(format, self.poly(dsa), self.bytes(32 * ENCODINGS[format].width))

    def ntts(self, dsa):
        polys = dict.fromkeys(self.poly(dsa) for _ in range(self.rng.randint(1, 3)))
        self.polys[dsa] += self.p.ntts([poly for poly in polys if not poly.transformed])

    def add(self, dsa):
        self.polys[dsa].append(self.p.add(self.poly(dsa), self.poly(dsa)))

    def multiply(self, dsa):
        a, b, c = (self.poly(dsa) for _ in range(3))
        product = self.p.mac(None, a, b) if dsa else self.p.mac_half(c, a, True, b)
        self.polys[dsa].append(self.p.intt(product, plus=c))

    def hash(self, _):
        parts = [b"x", self.bytes(8 * self.rng.randrange(1, 16)), self.bytes(160)]
        self.p.hash(H, *self.rng.sample(parts, self.rng.randint(1, 3)), into=self.bytes(64))

    def copy(self, _):
        self.p.copy(self.p.copy(self.bytes(256)), self.bytes(256))

    def select(self, _):
        differs = self.p.compare_secretly(self.bytes(128), EncodeFormat.COMPRESS4, self.poly(False))
        choices = self.p.copy(self.bytes(64), self.p.stash(64, align=64))
        self.p.select([differs], choices, self.bytes(32))

    def check(self, dsa):
        if dsa:
            self.fail(self.p.check(EncodeFormat.NORM_Z44, self.poly(True)))
        elif self.rng.random() < 0.5:
            self.fail(self.p.compare_hash(self.bytes(32), H, self.bytes(32)))
        else:
            poly, reduced = self.p.unpack_checked(self.bytes(384))
            self.polys[False].append(poly)
            self.fail(reduced)

    def steps(self, count, checks):
        steps = [self.sample, self.unpack, self.pack, self.ntts, self.add, self.multiply]
        steps += [self.hash, self.copy] + [self.check] * checks
        for _ in range(count):
            self.rng.choice(steps)(self.rng.random() < 0.5)


def random_program(rng, count, checks, p):
    """About `count` steps. Without `checks` it runs to its end on any DATA and MESSAGE."""
    writer = _Writer(p, rng)
    if rng.random() < 0.3:
        p.hash(H, MESSAGE, into=writer.bytes(32))
    loops = checks and rng.random() < 0.5
    if loops:
        writer.steps(count // 2, checks)
        p.begin_attempts(counter_step=1)
        writer.room, writer.fail = p.copy(writer.room), p.retry_unless
        writer.check(True)
    writer.steps(count, checks)
    if not loops and rng.random() < 0.3:
        writer.select(False)
    p.hash(H, writer.room, into=p.buffer(Buffer.OUTPUT, 32))
