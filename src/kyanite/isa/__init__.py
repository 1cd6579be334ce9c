"""The instruction set, its assembler and the generators. Private: any release may change it."""
