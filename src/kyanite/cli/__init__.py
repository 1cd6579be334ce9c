"""The `kyanite` command. Its modules are not part of the Python API."""
