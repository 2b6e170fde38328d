"""Tests the equations of anyone's notes against the notes' own definitions."""
