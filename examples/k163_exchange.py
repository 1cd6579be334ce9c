"""A hybrid key exchange with every step on hardware: K-163 ECDH, ML-KEM-768 and SHA3-256.

The session key stays secret while either half does. K-163 is here because Kyanite has a processor
for it; a new protocol should use X25519MLKEM768, or X-Wing as hybrid_exchange.py does.
"""

from typing import NamedTuple

import kyanite
from kyanite.hashes import sha3_256
from kyanite.k163 import K163PrivateKey, K163PublicKey
from kyanite.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey

LABEL = b"Kyanite example: K-163 with ML-KEM-768"


class Offer(NamedTuple):
    """What the client sends. As in TLS 1.3, it is the client that makes the KEM key."""

    point: bytes
    encapsulation_key: bytes


class Reply(NamedTuple):
    """What the server sends back."""

    point: bytes
    ciphertext: bytes


def combine(kem_secret: bytes, ecdh_secret: bytes, offer: Offer, reply: Reply) -> bytes:
    """Bind both secrets to all that was sent. Every part has a fixed length."""
    return sha3_256([kem_secret, ecdh_secret, *offer, *reply, LABEL])


class Client:
    def __init__(self) -> None:
        self._ecdh_key = K163PrivateKey.generate()
        self._kem_key = MLKEM768PrivateKey.generate()
        self.offer = Offer(
            self._ecdh_key.public_key().public_bytes_raw(),
            self._kem_key.public_key().public_bytes_raw(),
        )

    def finish(self, reply: Reply) -> bytes:
        """Return the session key."""
        ecdh_secret = self._ecdh_key.exchange(K163PublicKey.from_public_bytes(reply.point))
        kem_secret = self._kem_key.decapsulate(reply.ciphertext)
        return combine(kem_secret, ecdh_secret, self.offer, reply)


def respond(offer: Offer) -> tuple[Reply, bytes]:
    """The server's side: return its reply and the session key."""
    ecdh_key = K163PrivateKey.generate()
    ecdh_secret = ecdh_key.exchange(K163PublicKey.from_public_bytes(offer.point))
    kem_key = MLKEM768PublicKey.from_public_bytes(offer.encapsulation_key)
    kem_secret, ciphertext = kem_key.encapsulate()
    reply = Reply(ecdh_key.public_key().public_bytes_raw(), ciphertext)
    return reply, combine(kem_secret, ecdh_secret, offer, reply)


def main() -> None:
    with kyanite.measure() as measurement:
        client = Client()
        reply, server_key = respond(client.offer)
        client_key = client.finish(reply)
    for command in measurement.commands:
        print(f"{command.algorithm:<11} {command.operation:<15} {command.cycles:>7,} cycles")
    if client_key != server_key:
        raise SystemExit("The two sides disagree.")
    print(f"Both sides hold the same 32-byte key, after {measurement.cycles:,} cycles.")


if __name__ == "__main__":
    main()
