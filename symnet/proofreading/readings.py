"""The ways in which a formula may be meant. An equation passes if it holds in any one."""

from enum import IntEnum, auto


class Choice(IntEnum):
    """A departure from the plainest reading. The evaluation notes each that could have mattered."""

    ANY_LOSS = auto()  # the loss is some function of the latest quantities that the equation names
    ROW_VECTORS = auto()
    COLUMNS = auto()  # the vector w_j is a column of W, and not a row
    LETTERS_NAME_LAYERS = auto()
    SIGMOID = auto()  # for a function that the document does not define
    RELU = auto()
    TANH = auto()
    ONE_HOT = auto()  # the targets sum to 1
    ELEMENTWISE_SLOPES = auto()  # f′(Z) multiplies entry by entry
    LEFT_TO_RIGHT = auto()  # a ⊙ b C is (a ⊙ b) C
    DOT_PRODUCTS = auto()
    NUMERATOR_LAYOUT = auto()
    TRANSPOSED_JACOBIANS = auto()
    IMPLIED_SUMS = auto()
    FIRST_INDICES_EQUAL = auto()
    LAST_INDICES_EQUAL = auto()
    INDICES_UNEQUAL = auto()
    BATCHES = auto()  # a capital holds a vector for each example
    LATER_DEFINITIONS = auto()
    SHORTEST_DEFINITIONS = auto()
    FIRST_DEFINITIONS = auto()  # later ones were special cases
    EARLIER_LOSS = auto()
    FIRST_LOSS = auto()
    NEXT_LOSS = auto()
    DIFFERENTIALS = auto()  # ∂a/∂b is a quotient, which tests only that a chain rule cancels
    EXACT_SHAPES = auto()  # a row is never taken for a column; no claim is acquitted by that
    TWO_WIDE = auto()
    ONE_WIDE = auto()  # which tests the calculus, and nothing of the shapes


Reading = frozenset[Choice]
OTHER_DEFINITIONS = {
    Choice.SHORTEST_DEFINITIONS,
    Choice.FIRST_DEFINITIONS,
    Choice.EARLIER_LOSS,
    Choice.FIRST_LOSS,
    Choice.NEXT_LOSS,
}
SPECIAL_CASES = {Choice.FIRST_INDICES_EQUAL, Choice.LAST_INDICES_EQUAL, Choice.INDICES_UNEQUAL}
ACTIVATIONS = {Choice.SIGMOID: "sigmoid", Choice.RELU: "relu", Choice.TANH: "tanh"}


def extended(reading: Reading, choice: Choice) -> Reading:
    rivals = set(ACTIVATIONS) if choice in ACTIVATIONS else set()
    return reading - rivals | {choice}


class OutOfWork(Exception):
    """An equation took more steps than it is given."""


class Work:
    """Counts steps, and not seconds, so that the same document always gets the same report."""

    def __init__(self) -> None:
        self.done = 0
        self.limit = 0

    def allow(self, steps: int) -> None:
        self.limit = self.done + steps

    def step(self, count: int = 1) -> None:
        self.done += count
        if self.done > self.limit:
            raise OutOfWork
