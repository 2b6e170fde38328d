"""Checking someone's own code: how to call it, whether it is right, and why not.

`names`, `calls`, `source`, `holdings`, `functions`, `program` and `worker` run beside that code. They load
nothing heavier than NumPy, and never see the right answers.
"""
