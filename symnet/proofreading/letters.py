"""Finds a sum over the wrong letter, which shows even in a definition."""

from collections import Counter

from symnet.proofreading.edits import Edit, Slip, summed_over
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, contains, symbols, walk

_UNIT_LETTERS = ("i", "j", "k")  # others, such as t or n, are often fixed by the words


def stray_letter(statement: Statement) -> tuple[Edit, str] | None:
    """As in z_j = Σ_j w_jk a_k: the terms repeat a letter that nothing binds, and the sum's is of no use."""
    if len(statement.sides) < 2 or statement.is_conditional or contains(statement.sides[1], Kind.OPAQUE):
        return None
    left, right = statement.sides[:2]
    on_the_left = {slot.letter for symbol in symbols(left) for slot in symbol.slots}
    for total in walk(right) if not contains(left, Kind.OPAQUE) else ():
        if total.kind is not Kind.BIG_SUM or len(total.parts) != 2:
            continue
        body, limits = total.parts
        uses = Counter(slot.letter for symbol in symbols(body) for slot in symbol.lower)
        loose = (body.free_letters & right.free_letters) - on_the_left
        strays = [letter for letter in loose if letter in _UNIT_LETTERS and uses[letter] > 1]
        if len(strays) != 1 or len(limits.text) > 1:
            continue
        if limits.text not in body.free_letters:
            flaw = f"the sum runs over {limits.text}, which its terms do not have"
        elif limits.text in on_the_left:
            flaw = f"the sum runs over {limits.text}, which the left side fixes"
        else:
            continue
        mended = summed_over(total, 1, strays[0])
        return Edit(Slip.INDEX, total, mended, mended), f"{flaw}, and nothing gives {strays[0]} a value"
    return None
