"""The instruction set, its assembler and the generators.

Private, but for what `kyanite.microcode` exports: any release may change the rest.
"""
