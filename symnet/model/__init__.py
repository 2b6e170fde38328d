"""Networks, activations and the SymPy nodes: immutable, with no I/O."""
