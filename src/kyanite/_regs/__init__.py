"""The register maps: their generator, and its output for Python."""
