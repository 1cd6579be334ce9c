"""The workstation's side of the example system: it builds, starts and talks to the board."""
