"""From SymPy to a math tree, and from the tree to LaTeX, Typst or text."""
