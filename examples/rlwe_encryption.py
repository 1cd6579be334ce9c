"""R-LWE public-key encryption, with every polynomial product on the R-LWE multiplier.

This is the Lyubashevsky-Peikert-Regev scheme with n = 256 and q = 7681. It is not a standard, and
resists only passive attacks: protect real data with ML-KEM.
"""

import random
from typing import NamedTuple

import kyanite
from kyanite.rlwe import multiply

N, Q = 256, 7681
SIGMA, NOISE_BOUND = 4.51, 31
# With a bit in each coefficient, about one message in a hundred would come back wrong. Two
# coefficients for each bit make that about one in a million.
MESSAGE_BYTES = 16
BITS = 8 * MESSAGE_BYTES

Polynomial = list[int]


class PublicKey(NamedTuple):
    a: Polynomial
    p: Polynomial


class Ciphertext(NamedTuple):
    c1: Polynomial
    c2: Polynomial


def noise(rng: random.Random) -> Polynomial:
    """A rounded Gaussian, cut off at the multiplier's bound, which is nearly seven deviations."""
    return [max(-NOISE_BOUND, min(NOISE_BOUND, round(rng.gauss(0, SIGMA)))) for _ in range(N)]


def add(*polynomials: Polynomial) -> Polynomial:
    return [sum(column) % Q for column in zip(*polynomials, strict=True)]


def generate(rng: random.Random) -> tuple[PublicKey, Polynomial]:
    """The public key (a, e - a·s), and the secret s."""
    a, secret = [rng.randrange(Q) for _ in range(N)], noise(rng)
    return PublicKey(a, add(noise(rng), [-c for c in multiply(a, secret)])), secret


def encrypt(key: PublicKey, message: bytes, rng: random.Random) -> Ciphertext:
    if len(message) != MESSAGE_BYTES:
        raise ValueError(f"the message must have {MESSAGE_BYTES} bytes, not {len(message)}")
    bits = int.from_bytes(message, "little")
    encoded = [(bits >> i & 1) * (Q // 2) for i in range(BITS)] * 2
    e1 = noise(rng)
    return Ciphertext(
        add(multiply(key.a, e1), noise(rng)), add(multiply(key.p, e1), noise(rng), encoded)
    )


def decrypt(secret: Polynomial, ciphertext: Ciphertext) -> bytes:
    noisy = add(multiply(ciphertext.c1, secret), ciphertext.c2)
    distance = [min(c, Q - c) for c in noisy]
    bits = sum((distance[i] + distance[i + BITS] > Q // 2) << i for i in range(BITS))
    return bits.to_bytes(MESSAGE_BYTES, "little")


def main() -> None:
    rng, message = random.SystemRandom(), b"lattices in LUTs"
    with kyanite.measure() as generation:
        key, secret = generate(rng)
    with kyanite.measure() as encryption:
        ciphertext = encrypt(key, message, rng)
    with kyanite.measure() as decryption:
        decrypted = decrypt(secret, ciphertext)
    print(f"Key generation {generation.cycles:7,} multiplier cycles")
    print(f"Encryption     {encryption.cycles:7,}")
    print(f"Decryption     {decryption.cycles:7,}")
    if decrypted != message:
        raise SystemExit("The decrypted message differs.")
    print(f"Decrypted: {decrypted.decode()}")


if __name__ == "__main__":
    main()
