"""``python -m symnet``."""

from symnet.cli import main

if __name__ == "__main__":
    main()
