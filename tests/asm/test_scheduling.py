"""Assembled programs give what their steps give one after another, whatever they mix."""

import hashlib
from functools import partial

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DsaRing
from kyber_py.polynomials.polynomials import PolynomialRing as KemRing
from support import FULL, SIZES

from kyanite import microcode
from kyanite.microcode import MESSAGE, Buffer, DecodeFormat, EncodeFormat, Function

KEM, DSA = KemRing(), DsaRing()
Q = {False: 3329, True: 8380417}
X_SQUARED = [pow(17, 2 * int(f"{i:07b}"[::-1], 2) + 1, 3329) for i in range(128)]
SEED = bytes(range(32))
H = Function.SHAKE256


def fields(data, width):
    bits = int.from_bytes(data, "little")
    return [bits >> width * i & (1 << width) - 1 for i in range(8 * len(data) // width)]


def encode(dsa, values):
    """ML-KEM's PLAIN12, or ML-DSA's T0."""
    values, width = ([(4096 - x) % 8192 for x in values], 13) if dsa else (values, 12)
    return sum(x << width * i for i, x in enumerate(values)).to_bytes(32 * width, "little")


def uniform(dsa, data):
    stream = hashlib.shake_128(data).digest(1008)
    numbers = [n % (1 << 23) for n in fields(stream, 24 if dsa else 12)]
    return [n for n in numbers if n < Q[dsa]][:256]


def transform(dsa, values, inverse=False):
    poly = (DSA if dsa else KEM)(list(values), is_ntt=inverse)
    return (poly.from_ntt() if inverse else poly.to_ntt()).coeffs


class Twin:
    """Writes random steps into a program, and keeps each polynomial's value beside it."""

    def __init__(self, p, rng):
        self.p, self.rng = p, rng
        self.seed, self.seed_value = p.copy(p.buffer(Buffer.SEED, 32)), SEED
        self.live = {False: [], True: []}

    def keep(self, dsa, poly, *terms):
        self.live[dsa].append((poly, [sum(x) % Q[dsa] for x in zip(*terms, strict=True)]))

    def take(self, dsa):
        if not self.live[dsa] or self.rng.random() < 0.3:
            self.sample(dsa)
        index = self.rng.randrange(len(self.live[dsa]))
        return self.live[dsa][index] if self.rng.random() < 0.2 else self.live[dsa].pop(index)

    def sample(self, dsa):
        nonce = bytes([self.rng.randrange(64)])
        format = DecodeFormat.DSA_UNIFORM if dsa else DecodeFormat.KEM_UNIFORM
        poly = self.p.sample(format, Function.SHAKE128, self.seed, nonce)
        self.keep(dsa, poly, uniform(dsa, self.seed_value + nonce))

    def reseed(self, dsa, chosen=None):
        poly, values = chosen or self.take(dsa)
        packed = self.p.stash(416 if dsa else 384)
        self.p.pack(EncodeFormat.T0 if dsa else EncodeFormat.PLAIN12, poly, packed)
        label = self.rng.randbytes(self.rng.randrange(12))
        self.p.hash(H, label, packed, self.seed, into=self.seed)
        data = label + encode(dsa, values) + self.seed_value
        self.seed_value = hashlib.shake_256(data).digest(32)
        if not dsa:
            self.keep(dsa, self.p.unpack(DecodeFormat.PLAIN12, packed), values)

    def ntt(self, dsa):
        taken = [self.take(dsa) for _ in range(self.rng.randint(1, 3))]
        fresh = {poly: values for poly, values in taken if not poly.transformed}
        self.live[dsa] += [entry for entry in taken if entry[0].transformed]
        for poly, before in zip(self.p.ntts(list(fresh)), fresh.values(), strict=True):
            self.keep(dsa, poly, transform(dsa, before))

    def add(self, dsa):
        (a, x), (b, y) = self.take(dsa), self.take(dsa)
        self.keep(dsa, self.p.add(a, b), x, y)

    def multiply(self, dsa):
        (a, x), (b, y), (c, z) = (self.take(dsa) for _ in range(3))
        odd = self.rng.random() < 0.5
        if dsa:
            product, values = self.p.mac(None, a, b), [i * j for i, j in zip(x, y, strict=True)]
        else:
            product = self.p.times_x(self.p.mac_half(None, a, odd, b))
            values = [x[i & ~1 | odd] * y[i ^ 1] for i in range(256)]
            values[::2] = [i * j for i, j in zip(values[::2], X_SQUARED, strict=True)]
        inverse = transform(dsa, [value % Q[dsa] for value in values], inverse=True)
        self.keep(dsa, self.p.intt(product, plus=c), inverse, z)

    def finish(self):
        """Folds everything that is live into the output, and returns what that must be."""
        for dsa in self.live:
            while len(self.live[dsa]) > 1:
                (a, x), (b, y) = self.live[dsa].pop(), self.live[dsa].pop()
                self.keep(dsa, self.p.add(a, b), x, y)
            self.reseed(dsa, self.live[dsa].pop() if self.live[dsa] else None)
        self.p.copy(self.seed, self.p.buffer(Buffer.OUTPUT, 32))
        return self.seed_value


def random_program(rng, expected, p):
    twin, dsa = Twin(p, rng), False
    steps = [twin.sample, twin.ntt, twin.add, twin.multiply] * 3 + [twin.reseed]
    # These wait until the end, and crowd ML-DSA into the rows that ML-KEM uses too.
    for _ in range(rng.randrange(12, 20)):
        twin.sample(True)
    for _ in range(rng.randrange(6)):
        twin.ntt(True)
    waiting, twin.live[True] = twin.live[True], []
    for _ in range(24):
        dsa ^= rng.random() < 0.4
        rng.choice(steps)(dsa)
    twin.live[True] += waiting
    expected.append(twin.finish())


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_random_programs_that_mix_the_schemes(rng, profile):
    count, refusals = (100 if FULL else 8), []
    for number in range(count):
        expected = []
        program = partial(random_program, type(rng)(rng.random()), expected)
        try:
            image = microcode.assemble(program, profile=profile)
        except microcode.AssemblyError as error:
            assert "tile" in str(error)
            refusals.append(error)
            continue
        assert microcode.run(image, seed=SEED)["output"] == expected[0], f"program {number}"
    assert len(refusals) <= count // 2, refusals


@pytest.mark.sampled(1)
@pytest.mark.parametrize("profile", SIZES)
def test_a_sampler_does_not_overtake_the_other_schemes_pass(rng, profile):
    """The first odd ML-KEM tile to come free is half of one that ML-DSA is still adding up."""

    def program(p):
        twin = Twin(p, rng)
        for dsa in [False] * 2 + [True] * 31:  # the shared memory is now full
            twin.sample(dsa)
        even, odd = twin.live[False]
        (first, x), *rest, (last_but_one, y), (last, z) = twin.live[True]
        twin.live = {False: [odd], True: rest}
        twin.keep(True, p.add(p.ntt(first), last), transform(True, x), z)
        twin.keep(True, p.ntt(last_but_one), transform(True, y))
        bits = p.unpack(DecodeFormat.DECOMPRESS1, twin.seed)
        twin.keep(False, p.add(even[0], bits), even[1], [1665 * bit for bit in fields(SEED, 1)])
        expected.append(twin.finish())

    expected = []
    image = microcode.assemble(program, profile=profile)
    assert microcode.run(image, seed=SEED)["output"] == expected[0]


@pytest.mark.parametrize("profile", ["light", "mid"])
def test_constants_and_inputs_are_hashed_at_any_position(profile):
    labels = [bytes(range(1, 1 + length)) for length in range(10)]

    def program(p):
        data = p.copy(p.buffer(Buffer.DATA, 128))
        parts = [part for n, label in enumerate(labels) for part in (label, data[: 120 + n % 7])]
        p.hash(H, b"x", MESSAGE, *parts, b"end", into=p.buffer(Buffer.OUTPUT, 45))

    image, data = microcode.assemble(program, profile=profile), SEED * 4
    tail = b"".join(label + data[: 120 + n % 7] for n, label in enumerate(labels)) + b"end"
    for length in (*range(8), 134, 135):
        output = microcode.run(image, data=data, message=bytes(length))["output"]
        assert output == hashlib.shake_256(b"x" + bytes(length) + tail).digest(45)


def test_a_transform_from_before_the_loop_lasts_through_every_attempt():
    def program(p):
        seed = p.publish(p.copy(p.buffer(Buffer.SEED, 32)))
        output = p.buffer(Buffer.OUTPUT, 416 + 576)
        fixed = p.ntt(p.sample(DecodeFormat.DSA_UNIFORM, Function.SHAKE128, seed))
        packed = p.stash(416)
        p.begin_attempts(counter_step=1)
        p.pack(EncodeFormat.T0, fixed, packed)
        for _ in range(40):  # these reuse every tile that is free
            p.sample(DecodeFormat.BOUNDED2, H, seed, bytes(2))
        y = p.sample(DecodeFormat.GAMMA17, H, seed, bytes(2), add_counter=True)
        p.retry_unless(p.check(EncodeFormat.LOW_NORM44, y), p.check(EncodeFormat.NORM_Z44, y))
        p.copy(packed, output[:416])
        p.pack(EncodeFormat.GAMMA17, y, output[416:])

    def accepted(mask):
        y = [(1 << 17) - field for field in fields(mask, 18)]
        lows = [min(x % 190464, -x % 190464) for x in y]
        return max(map(abs, y)) < (1 << 17) - 78 and max(lows) < 95232 - 78

    image, retried = microcode.assemble(program), False
    for seed in (bytes([n]) * 32 for n in range(6)):
        masks = [hashlib.shake_256(seed + bytes([n, 0])).digest(576) for n in range(20)]
        mask = next(filter(accepted, masks))
        retried |= mask != masks[0]
        fixed = [x % Q[True] for x in transform(True, uniform(True, seed))]
        assert microcode.run(image, seed=seed)["output"] == encode(True, fixed) + mask
    assert retried


@pytest.mark.sampled(1, among="tight programs")
def test_a_long_program_fits_by_calling_what_it_repeats():
    def program(p):
        state = p.copy(p.buffer(Buffer.SEED, 32))
        for _ in range(300):
            p.hash(H, state, into=state)
        p.copy(state, p.buffer(Buffer.OUTPUT, 32))

    expected = SEED
    for _ in range(300):
        expected = hashlib.shake_256(expected).digest(32)
    assert microcode.run(microcode.assemble(program), seed=SEED)["output"] == expected
