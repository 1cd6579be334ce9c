"""Splitting and joining as the masked profile's manual lays shares out, apart from the driver."""

Q = 3329
POLYNOMIAL_BYTES = 384


def decode(data):
    bits = int.from_bytes(data, "little")
    return [bits >> 12 * i & 0xFFF for i in range(len(data) * 8 // 12)]


def encode(coefficients):
    bits = sum(value << 12 * i for i, value in enumerate(coefficients))
    return bits.to_bytes(len(coefficients) * 12 // 8, "little")


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def xor(first, second):
    return bytes(a ^ b for a, b in zip(first, second, strict=True))


def split(plain, rng):
    if len(plain) <= 64:
        masked = ((rng.randbytes(32), secret) for secret in pieces(plain, 32))
        return b"".join(mask + xor(mask, secret) for mask, secret in masked)
    vector, shares = len(plain) // 768 * POLYNOMIAL_BYTES, b""
    for polynomial in map(decode, pieces(plain[:vector], POLYNOMIAL_BYTES)):
        mask = rng.choices(range(Q), k=256)
        shares += encode(mask + [(s - m) % Q for s, m in zip(polynomial, mask, strict=True)])
    return shares + plain[vector:-32] + split(plain[-32:], rng)


def join(shares):
    if len(shares) <= 128:
        return b"".join(xor(*pieces(pair, 32)) for pair in pieces(shares, 64))
    vector, plain = len(shares) // 1152 * 2 * POLYNOMIAL_BYTES, b""
    for pair in map(decode, pieces(shares[:vector], 2 * POLYNOMIAL_BYTES)):
        assert max(pair) < Q
        plain += encode([(a + b) % Q for a, b in zip(pair[:256], pair[256:], strict=True)])
    return plain + shares[vector:-64] + join(shares[-64:])


# The bytes of s₁ and s₂ in an ML-DSA private key, by its length.
_SMALL_BYTES = {2560: 768, 4032: 1408, 4896: 1440}


def split_signing_key(sk, rng):
    end = 128 + _SMALL_BYTES[len(sk)]
    small = b"".join(split(piece, rng) for piece in pieces(sk[128:end], 32))
    return sk[:32] + split(sk[32:64], rng) + sk[64:128] + small + sk[end:]


def join_signing_key(shares):
    (end,) = (160 + 2 * n for length, n in _SMALL_BYTES.items() if length + 32 + n == len(shares))
    small = b"".join(map(join, pieces(shares[160:end], 64)))
    return shares[:32] + join(shares[32:96]) + shares[96:160] + small + shares[end:]
