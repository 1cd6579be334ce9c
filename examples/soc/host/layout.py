"""How the firmware divides the RAM. The linker gets these addresses from here."""

from __future__ import annotations

RAM_BYTES = 0x40000

# The processor starts at 0, and the first program may reach up to the loaded image.
LOADED_IMAGE = 0x10000
VENDOR_KEY = 0x20000
FLASH_BYTES = 0x8000
FLASH_A = 0x28000
FLASH_B = FLASH_A + FLASH_BYTES
# The stack has what lies above the second image.

SYMBOLS = {
    "loaded_image": LOADED_IMAGE,
    "vendor_key": VENDOR_KEY,
    "flash_a": FLASH_A,
    "flash_b": FLASH_B,
    "stack_top": RAM_BYTES,
}
