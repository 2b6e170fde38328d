"""PyTorch: the model runs on one example, and its operations must form a chain, with or without skips."""

import inspect
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from symnet.formats.models import torch_inputs, torch_length
from symnet.formats.models.chain import Chain
from symnet.formats.models.outputs import main_chain, named
from symnet.formats.models.refusals import BatchMisread, Misfit, library, quoted, refuse
from symnet.formats.models.stack import Predict, Stack
from symnet.formats.models.steps import Convolve, Graph, Layout, Move
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats

_UNTRACEABLE = "Give a module of one input, whose forward does not branch on it."


class _Failure(Misfit):
    """The model's own code raised an error, after this many steps."""

    def __init__(self, message: str, steps: int = 0) -> None:
        super().__init__(message)
        self.steps = steps


def _progress(error: SymnetError) -> tuple[bool, int]:
    """How far an attempt came before this error."""
    if isinstance(error, _Failure):
        return False, error.steps
    return True, not isinstance(error, BatchMisread)


def _unwrapped(torch: Any, model: Any) -> Any:
    """Without the wrappers that run it on other devices, or compile it."""
    while True:
        if isinstance(model, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
            model = model.module
        elif hasattr(model, "_orig_mod"):
            model = model._orig_mod
        else:
            return model


def _as_self_attention(torch: Any, attention: Any) -> Any:
    """On its own, MultiheadAttention takes the tokens three times."""

    def forward(self: Any, x: Any) -> Any:
        return self.attention(x, x, x)[0]

    model = type("SelfAttention", (torch.nn.Module,), {"forward": forward})()
    model.attention = attention
    return model


def _require_runnable(torch: Any, model: Any) -> None:
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        if torch.nn.parameter.is_lazy(tensor) or tensor.is_meta:
            raise SymnetError(f"the model has no weights yet in '{name}'. Call it once, or load them.")
    try:
        inspect.signature(model.forward).bind(None)
    except TypeError as error:
        refuse(f"a forward that does not take one input ({error})", "Wrap it in a module that does.")
    except ValueError:  # TorchScript shows no signature
        pass


@contextmanager
def _inference(torch: Any, model: Any) -> Iterator[None]:
    """The model is left in the mode that it came in."""
    modes = {module: module.training for module in model.modules() if hasattr(module, "training")}
    with ExitStack() as contexts:
        contexts.enter_context(torch.inference_mode(False))
        contexts.enter_context(torch.no_grad())
        contexts.enter_context(torch.jit.optimized_execution(False))
        contexts.enter_context(warnings.catch_warnings(action="ignore"))
        if "torch._dynamo" in sys.modules and hasattr(torch.compiler, "set_stance"):
            contexts.enter_context(torch.compiler.set_stance("force_eager"))
        with suppress(NotImplementedError):  # an exported program has only one mode
            model.eval()
        try:
            yield
        finally:
            for module, training in modes.items():
                module.training = training


@contextmanager
def _without_hooks(model: Any) -> Iterator[None]:
    """What a forward hook does to an output is no layer's doing. The comparison shows it."""
    hooked = [(module._forward_hooks, dict(module._forward_hooks)) for module in model.modules()]
    for hooks, _ in hooked:
        hooks.clear()
    try:
        yield
    finally:
        for hooks, saved in hooked:
            hooks.update(saved)


def _attributes(model: Any) -> Iterator[Any]:
    """Weights may be plain tensors, or lists of them."""
    for module in model.modules():
        for name, value in vars(module).items():
            if not name.startswith("_"):
                yield from value if isinstance(value, list | tuple) else [value]


class _Reader:
    def __init__(self, torch: Any, model: Any, input_shape: Any) -> None:
        self.torch, self.model, self.input_shape = torch, model, input_shape
        own = [*model.parameters(), *model.buffers(), *_attributes(model)]
        tensors = [t for t in own if isinstance(t, torch.Tensor) and t.is_floating_point() and t.ndim]
        self.weights = sorted(tensors, key=lambda tensor: tensor.ndim != 2)
        if not self.weights or self.weights[0].ndim != 2:  # they may live outside the model
            self.weights = self._first_weights() + self.weights

    def _tensor(self, array: Any) -> Any:
        like = self.weights[0] if self.weights else self.torch.zeros(1)
        return self.torch.tensor(np.array(array, order="C")).to(like)

    def _recorder(self, layout: Layout) -> tuple[Any, Any]:
        from symnet.formats.models.torch_recorder import Recorder

        x = self._tensor(np.random.default_rng(0).uniform(size=layout.shape))
        return Recorder(self.model, x, self.input_shape is not None), x

    def _attempt(self, layout: Layout) -> Any:
        """The record of a run, as far as it gets."""
        recorder, x = self._recorder(layout)
        with suppress(Exception), recorder.recording():
            self.model(x)
        return recorder

    def _first_weights(self) -> list[Any]:
        found = self._attempt(Layout((1, 1))).first_weights
        return [] if found is None else [found]

    def _convolutions_on(self, layout: Layout) -> list[Convolve]:
        return [step.action for step in self._attempt(layout).steps if isinstance(step.action, Convolve)]

    def chain_on(self, layout: Layout) -> tuple[str, Chain]:
        recorder, x = self._recorder(layout)
        try:
            with recorder.recording():
                result = self.model(x)
        except SymnetError:
            raise
        except Exception as error:  # forward is the user's own code
            raise _Failure(
                f"the model fails on an input of shape {layout.shape} ({quoted(error)}). Give the shape of "
                "one example, as in from_torch(model, input_shape=(1, 28, 28)).",
                len({step.what for step in recorder.steps if not isinstance(step.action, Move)}),
            ) from None
        tensors = recorder.tensors
        outputs = {name: tensors.read(part) for name, part in named(result).items() if tensors.flows(part)}
        if not outputs:
            what = f"a forward that cannot be traced to its result, {brief(result)},"
            refuse(" ".join(what.split()), "Return a tensor that PyTorch alone computes from the input.")
        if recorder.first_look:
            what, steps = recorder.first_look
            if not set(outputs.values()).intersection(recorder.steps[:steps]):
                refuse(f"a forward that cannot be traced (it reads the value of {what})", _UNTRACEABLE)
        return main_chain(Graph(layout, recorder.steps, outputs))

    def chain(self) -> tuple[str, Chain]:
        if self.input_shape is not None:
            return self._first_fit(torch_inputs.given_layouts(self.input_shape), retry_on=SymnetError)
        signal = torch_length.signal_layout(self.weights, self._convolutions_on, self.chain_on)
        name, chain = self.chain_on(signal) if signal else self._guessed()
        if len(example := chain.layout.example) > 1:
            note = f"An example was taken to have the shape {example}; input_shape sets another."
            chain.stack.notes.append(note)
        return name, chain

    def _guessed(self) -> tuple[str, Chain]:
        """No guess is good enough for a convolution, which runs on many lengths."""
        layouts = (replace(layout, is_guess=True) for layout in torch_inputs.guessed_layouts(self.weights))
        try:
            return self._first_fit(layouts, retry_on=Misfit)
        except Misfit:
            if any(tensor.ndim == 3 for tensor in self.weights):
                torch_inputs.ask_for_shape()
            raise

    def _first_fit(self, layouts: Iterable[Layout], retry_on: type[SymnetError]) -> tuple[str, Chain]:
        """If no shape fits, the attempt that came furthest says why."""
        errors: list[SymnetError] = []
        for layout in layouts:
            try:
                name, chain = self.chain_on(layout)
            except retry_on as error:
                errors.append(error)
                continue
            runs_on_a_batch = errors and not isinstance(errors[0], _Failure | BatchMisread)
            if runs_on_a_batch and layout.axis is None and len(chain.stack.inputs.shape) > 1:
                note = f"The model was read on one example without a batch axis. With one, {errors[0]}"
                chain.stack.notes.append(note)
            return name, chain
        raise max(errors, key=_progress)

    def outputs(self, name: str, chain: Chain, x: Floats) -> Floats:
        def run(array: Any) -> Any:
            return named(self.model(self._tensor(array)))[name].detach().cpu().numpy()

        if chain.layout.axis == 0 and chain.end.shape[:1] == (chain.layout.examples,):
            with suppress(Exception):  # a model may take only one example at a time
                found = run(x.reshape(len(x), *chain.layout.example))
                if found.shape == (len(x), *chain.end.shape[1:]):
                    return chain.comparable(found)
        return chain.outputs(run, x)


def read(model: Any, input_shape: Any = None) -> tuple[Stack, Predict]:
    torch = library("torch", "torch")
    if not isinstance(model, torch.nn.Module):
        raise SymnetError(f"{brief(model)} is not a torch.nn.Module. Give the model itself.")
    model = _unwrapped(torch, model)
    if type(model) is torch.nn.MultiheadAttention:
        model = _as_self_attention(torch, model)
    _require_runnable(torch, model)
    with _inference(torch, model), _without_hooks(model):
        reader = _Reader(torch, model, input_shape)
        name, chain = reader.chain()

    def predict(x: Floats) -> Floats:
        with _inference(torch, model):
            return reader.outputs(name, chain, x)

    return chain.stack, predict
