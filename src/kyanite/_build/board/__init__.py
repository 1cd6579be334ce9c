"""The LiteX system that puts the core on a board, behind a serial line."""
