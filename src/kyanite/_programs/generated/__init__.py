"""What `python -m kyanite._lab.tuning` writes."""
