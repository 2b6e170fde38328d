"""All checks of one network, as one report."""

from collections.abc import Sequence

from symnet.derive.chain import Convention
from symnet.derive.slopes import derivative
from symnet.model.activations import is_joint
from symnet.model.errors import SymnetError
from symnet.model.losses import LOSSES, Loss, step_layer
from symnet.model.network import Network, completed, has_numbers, in_training, layers_of, shape_name
from symnet.numeric.loop import TOTALS
from symnet.numeric.report import Report
from symnet.numeric.verify import forward_checks
from symnet.numeric.verify_gradients import gradient_checks
from symnet.numeric.verify_training import has_plain_loops, training_check


def why_no_gradients(net: Network) -> str | None:
    if not net.parameter_count:
        return "the network has no parameters"
    if step_layer(net):
        return "a step has no useful gradient"
    if net.sizes[-1] == 1 and is_joint(net.activations[-1]):
        return "a softmax of one unit is constant"
    try:
        for activation in set(net.activations):
            _ = is_joint(activation) or derivative(activation)
    except SymnetError as error:
        return str(error).partition(". ")[0]
    return None


def usual_losses(net: Network, squared: str) -> list[Loss]:
    """The squared error, and the cross-entropy that goes with the output, if one does."""
    last = layers_of(net)[-1]
    partners = [loss for loss in LOSSES.values() if loss.partner == last.activation.name]
    return [LOSSES[squared], *(partners if last.skip_after is None else [])]


def verify_network(
    net: Network, forward: Convention, backward: Convention, losses: Sequence[Loss], seed: int
) -> Report:
    notes = [] if has_numbers(net) else [f"Weights and biases without values were drawn with seed {seed}."]
    full = completed(net, seed)
    if others := sorted({layer.kind.name for layer in layers_of(net)} - set(TOTALS)):
        notes.append(f"No plain loop is known for the sums of: {', '.join(others)}.")
    checks = forward_checks(full, forward, seed)
    if reason := why_no_gradients(net):
        notes.append(f"Gradients were not checked: {reason}.")
    else:
        more, remarks = gradient_checks(full, backward, losses, seed)
        checks, notes = checks + more, notes + remarks
        if in_training(net) != net and has_plain_loops(net):
            checks.append(training_check(full, losses[0], seed))
    return Report(shape_name(net), tuple(checks), tuple(notes))
