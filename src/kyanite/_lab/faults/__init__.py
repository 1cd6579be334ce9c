"""Injects single faults into runs of the RTL, and judges what comes of each."""
