"""The mathematics: equations derived from a network."""
