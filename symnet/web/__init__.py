"""The interactive page: one HTML file, whose arithmetic and formulas are printed from the same equations."""
