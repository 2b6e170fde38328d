"""Results as blocks, each checked as it is made. The public functions and the lessons both print these."""
