"""A hybrid key exchange with X-Wing, in which no secret ever reaches the host's memory.

X-Wing joins X25519 and ML-KEM-768, so the session key stays secret while either half holds. Each
side has a simulated `hybrid` core of its own. The client's private key lives in a slot, and both
cores hand the session key straight to the cipher behind their sideload outputs.
"""

import kyanite
from kyanite.keystore import KeyStore, Rights
from kyanite.xwing import XWingPublicKey

KEY_SLOT = 0


class Client:
    """As in TLS 1.3, it is the client that makes the KEM key."""

    def __init__(self) -> None:
        self.core = KeyStore(profile="hybrid")

    def offer(self) -> bytes:
        """Return a new public key. Without EXPORT, no secret made from it can go to memory."""
        self.core.generate(KEY_SLOT, "X-Wing", Rights.USE | Rights.SIDELOAD)
        return self.core.public_key(KEY_SLOT).public_bytes_raw()

    def finish(self, ciphertext: bytes) -> None:
        """Key the cipher, and forget the private key."""
        self.core.decapsulate_into(KEY_SLOT, ciphertext, "sideload")
        self.core.erase(KEY_SLOT)


class Server:
    def __init__(self) -> None:
        self.core = KeyStore(profile="hybrid")

    def respond(self, offer: bytes) -> bytes:
        """Key the cipher, and return the ciphertext for the client."""
        public_key = XWingPublicKey.from_public_bytes(offer, profile="hybrid")
        return self.core.encapsulate_into(public_key, "sideload")


def main() -> None:
    client, server = Client(), Server()
    with kyanite.measure() as measurement:
        client.finish(server.respond(client.offer()))
    for command in measurement.commands:
        print(f"{command.algorithm:<7} {command.operation:<11} {command.cycles:>7,} cycles")

    # Only a simulation can play the two ciphers, and compare what they were given.
    client_key, server_key = client.core.take_sideloaded(), server.core.take_sideloaded()
    if client_key is None or client_key != server_key:
        raise SystemExit("The two sides disagree.")
    print(f"Both sides hold the same 32-byte key, after {measurement.cycles:,} cycles.")


if __name__ == "__main__":
    main()
