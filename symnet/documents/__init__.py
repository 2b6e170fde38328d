"""Documents in neutral blocks, and a writer for each format."""
