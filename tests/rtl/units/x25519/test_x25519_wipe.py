"""Nothing of a scalar or a secret outlasts its command, wherever that ends."""

import pytest
from support import full_only
from support.wipe import leaks, wait_until_idle
from support.x25519_oracle import BASE, xwing_keygen

from kyanite.errors import DeviceError, InputError

pytestmark = full_only


def refused_exchange(device, secret):
    with pytest.raises(InputError):
        device.run("x25519_shared", sk=secret[:32], pk=bytes(32))


COMMANDS = {
    "x25519_keygen": lambda d, s: d.run("x25519_keygen", seed=s[:32]),
    "x25519_shared": lambda d, s: d.run("x25519_shared", sk=s[:32], pk=s[32:]),
    "x25519_shared refused": refused_exchange,
    "x25519_ephemeral": lambda d, s: d.run("x25519_ephemeral", sk=s[:32], pk=BASE),
    "xwing_keygen": lambda d, s: d.run("xwing_keygen", seed=s[:32]),
    "xwing_encaps": lambda d, s: d.run("xwing_encaps", ek=xwing_keygen(bytes(32)), m=s),
    "xwing_decaps": lambda d, s: d.run("xwing_decaps", dk=s[:32], c=s * 17 + s[:32]),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_signal_depends_on_the_secret_after_a_command(name):
    def run(device, secret):
        COMMANDS[name](device, secret)
        wait_until_idle(device.simulator)

    assert leaks("hybrid", run) == []


# In the ladder, in the inversion, and in the final reduction.
@pytest.mark.parametrize("cycle", [1000, 29_000, 31_930])
def test_nor_after_a_zeroize_in_the_middle(cycle):
    def run(device, secret):
        with device.simulator.bus(zeroize_at=cycle), pytest.raises(DeviceError, match="cut short"):
            COMMANDS["x25519_shared"](device, secret)
        wait_until_idle(device.simulator)

    assert leaks("hybrid", run, cut_short=True) == []
