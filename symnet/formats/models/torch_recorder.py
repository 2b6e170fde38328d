"""Recording the steps of one run of a PyTorch model."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from symnet.formats.models import steps, torch_actions
from symnet.formats.models.refusals import library, refuse
from symnet.formats.models.steps import CLASS_ONLY, STAYS_ON, Action, Dropout, Move, Step, Unknown
from symnet.formats.models.torch_inputs import ask_for_shape
from symnet.formats.models.torch_tensors import Tensors

torch = library("torch", "torch")
_tree = library("torch.utils._pytree", "torch")
_TorchDispatchMode: Any = library("torch.utils._python_dispatch", "torch").TorchDispatchMode
_attention = library("torch.nn.attention", "torch")
_TorchFunctionMode: Any = torch.overrides.TorchFunctionMode

# Others of these are refused on sight: they want other inputs, or would pass for a chain on one example.
_FAMILIES = {"conv", "pooling", "rnn", "transformer", "sparse", "normalization", "instancenorm"}
_FUNCTIONS = ("conv", "pool", "embedding")
# The members that are imported, by their names in lower case and without underscores.
_ANY_SHAPE = re.compile("conv1d|convolution|layernorm")
_GIVEN_SHAPE = re.compile(  # these run on many shapes, so that no guess will do
    "conv2d|(adaptive)?(max|avg)pool[12]d(withindices)?|constantpadnd|"
    "transformerencoder(layer)?|multiheadattention(forward)?|scaleddotproductattention"
)
_RESHAPES = {"flatten", "view", "view_as", "reshape", "reshape_as", "ravel", "squeeze"}
_NOISE = {"rand", "randn", "rand_like", "randn_like"}
_SANITY_CHECKS = {"isnan", "isinf", "isfinite"}
_ALIASES = {"rsub": "sub", "radd": "add", "rmul": "mul", "rdiv": "div", "rtruediv": "div", "truediv": "div"}


def _library_class(module: Any) -> type | None:
    """The layer of torch.nn that a module is. A container, or a module of the user's own, is none."""
    for kind in type(module).__mro__:
        package, _, family = kind.__module__.rpartition(".")
        if package == "torch.nn.modules" and family not in ("module", "container"):
            return kind
    return None


def _array(tensor: Any) -> Any:
    return tensor.detach().cpu().to_dense().numpy()


def _replay(operation: Any, arguments: Any, flowing: list[int], part: int) -> Callable[..., Any]:
    """`arguments` is the call's flattened arguments and their structure; `flowing` the sources' places."""
    leaves, structure = arguments

    def replay(*arrays: Any) -> Any:
        given = list(leaves)
        if operation._schema.is_mutable:
            given = [leaf.clone() if isinstance(leaf, torch.Tensor) else leaf for leaf in given]
        for at, array in zip(flowing, arrays, strict=True):
            given[at] = torch.tensor(np.array(array, order="C")).to(leaves[at])
        args, kwargs = _tree.tree_unflatten(given, structure)
        return _array(_tree.tree_leaves(operation(*args, **kwargs))[part])

    return replay


class Recorder:
    def __init__(self, model: Any, x: Any, is_shape_given: bool) -> None:
        self._is_shape_given = is_shape_given
        self.steps = [Step("the input", Unknown(), (), tuple(x.shape))]
        self.tensors = Tensors(self.steps)
        self.tensors.write(x, self.steps[0])
        self.first_weights: Any = None  # known even if the product with them fails
        self.first_look: tuple[str, int] | None = None  # where Python read a value, and after how many steps
        self._paths = {module: path for path, module in model.named_modules()}
        self._modules: list[Any] = []  # those that are running, the innermost last
        self._function: str | None = None
        self._checks: set[Step] = set()  # steps that only ask whether values are numbers

    @contextmanager
    def recording(self) -> Iterator[None]:
        hooks = torch.nn.modules.module
        with (
            hooks.register_module_forward_pre_hook(self._enter),
            hooks.register_module_forward_hook(self._leave, always_call=True),
            _attention.sdpa_kernel(_attention.SDPBackend.MATH),  # in steps, as if written by hand
            _Functions(self),
            _Operations(self),
        ):
            yield

    def _enter(self, module: Any, args: Any) -> None:
        self._modules.append(module)
        kind = _library_class(module)
        if kind and any(map(self.tensors.flows, args)):
            self._check_name(kind.__name__, kind.__module__.rpartition(".")[2] in _FAMILIES)

    def _check_name(self, name: str, is_in_family: bool) -> None:
        plain = name.lower().replace("_", "")
        if _GIVEN_SHAPE.fullmatch(plain):
            if not self._is_shape_given:
                ask_for_shape(f"{self._what(name)} runs on many")
        elif "embedding" in plain:
            refuse(self._what(name), "Import the layers after it, and give them the embedded tokens.")
        elif is_in_family and not _ANY_SHAPE.fullmatch(plain):
            refuse(self._what(name))

    def _leave(self, *_: Any) -> None:
        self._modules.pop()

    def _what(self, operation: str) -> str:
        """A layer by its class and path; anything else by its function, and the module that calls it."""
        module = self._modules[-1] if self._modules else None
        path = self._paths.get(module)
        if kind := _library_class(module):
            return f"{kind.__name__} '{path}'" if path else kind.__name__
        name = self._function or operation
        return f"{name} in '{path}'" if path else name

    def function(self, function: Any, args: Any, kwargs: Any) -> Any:
        """A call in the model's code. It lends its name to the operations that it is made of."""
        name = getattr(function, "__name__", "").strip("_").partition(".")[0]
        outer, self._function = self._function, _ALIASES.get(name, name)
        try:
            if any(map(self.tensors.flows, args)):
                self._check_function(name, args, kwargs)
            result = function(*args, **kwargs)
            # These two may do nothing at all, and still deserve their remarks.
            if "dropout" in name and self.tensors.flows(result):
                self._mark(result, Dropout())
            elif name in _RESHAPES and self.tensors.flows(result):
                self._mark(result, Move(flattens=True))
            return result
        finally:
            self._function = outer

    def _check_function(self, name: str, args: Any, kwargs: Any) -> None:
        self._check_name(name, any(word in name for word in _FUNCTIONS))
        if name == "pad":
            given = dict(zip(("input", "pad", "mode"), args, strict=False)) | kwargs
            if isinstance(action := steps.padding(given.get("mode", "constant"), 0), Unknown):
                self._refuse(name, action)

    def _check_operation(self, name: str, given: dict[str, Any]) -> None:
        """Before it runs, since it may well fail on an input whose shape is a guess."""
        if name == "constant_pad_nd":
            self._check_name(name, False)
        if name == "convolution" and isinstance(action := torch_actions.convolution(given), Unknown):
            self._refuse(name, action)

    def _refuse(self, operation: str, words: Unknown) -> NoReturn:
        refuse(self._what(operation) + words.detail, words.remedy)

    def _mark(self, tensor: Any, action: Action) -> None:
        source = self.tensors.read(tensor)
        self.steps.append(Step(self._what(""), action, (source,), source.shape, np.asarray, source.real))
        self.tensors.view(tensor, self.steps[-1])

    def operation(self, operation: Any, args: Any, kwargs: Any) -> Any:
        name = operation.overloadpacket.__name__.strip("_")
        if name in ("bernoulli", "native_dropout"):
            self._refuse("dropout", STAYS_ON)
        if name in _NOISE:
            refuse(f"{self._what(name)}, which draws random numbers,", "Draw them only if self.training.")
        leaves, structure = _tree.tree_flatten((args, kwargs))
        flowing = [at for at, leaf in enumerate(leaves) if self.tensors.flows(leaf)]
        if not flowing or name.endswith("_like") or name.startswith("new_"):  # these take only the shape
            return operation(*args, **kwargs)
        sources = tuple(self.tensors.read(leaves[at]) for at in flowing)
        given = self._by_name(operation, args, kwargs)
        if name in torch_actions.PRODUCTS and self.first_weights is None:
            factors = [given[key] for key in torch_actions.PRODUCTS[name]]
            self.first_weights = next((f for f in factors if not self.tensors.flows(f)), None)
        if operation._schema.is_mutable:  # a constant is about to be overwritten
            leaves = [leaf.clone() if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
        constants = {key: self._constant(value, operation) for key, value in given.items()}
        self._check_operation(name, constants)
        result = operation(*args, **kwargs)
        what = self._what(name)
        is_check = self._function in _SANITY_CHECKS or self._checks.issuperset(sources)
        for part, tensor in enumerate(_tree.tree_leaves(result)):
            if isinstance(tensor, torch.Tensor):
                real = tensor.is_floating_point()
                action = self._action(name, operation, constants, sources, real)
                replay = _replay(operation, (leaves, structure), flowing, part)
                step = Step(what, action, sources, tuple(tensor.shape), replay, real)
                self._add(step, tensor, operation._schema.is_mutable, is_check)
            elif tensor is not None and not is_check and self.first_look is None:
                self.first_look = sources[0].what, len(self.steps)
        return result

    def _add(self, step: Step, tensor: Any, in_place: bool, is_check: bool) -> None:
        self.steps.append(step)
        if is_check:
            self._checks.add(step)
        if in_place:
            self.tensors.write(tensor, step)
        else:
            self.tensors.view(tensor, step)

    @staticmethod
    def _by_name(operation: Any, args: Any, kwargs: Any) -> dict[str, Any]:
        declared = operation._schema.arguments
        given = {argument.name: argument.default_value for argument in declared}
        return given | dict(zip(given, args, strict=False)) | kwargs

    def _constant(self, value: Any, operation: Any) -> Any:
        if self.tensors.flows(value):
            return torch_actions.VALUE
        if not isinstance(value, torch.Tensor):
            return value
        if value.dtype in (torch.float16, torch.bfloat16):
            what = f"{self._what(operation.overloadpacket.__name__)}, with weights of type {value.dtype},"
            refuse(what, "Convert the model with model.float().")
        return _array(value.clone() if operation._schema.is_mutable else value)

    def _action(
        self, name: str, operation: Any, given: dict[str, Any], sources: tuple[Step, ...], real: bool
    ) -> Action:
        if len(set(sources)) > 1:
            return torch_actions.join(name, given)
        if len(sources) > 1 or not sources[0].real:
            return Unknown()
        if operation.is_view:  # TorchScript makes no calls that would give a reshape its remark
            return Move(flattens=name == "view" and self._function is None)
        if name == "to_copy" and given["dtype"] in (torch.float16, torch.bfloat16):
            refuse(f"{self._what(name)}, a conversion to {given['dtype']},", "Compute in float32.")
        if name in ("argmax", "argmin", "max", "min", "topk") and not real:
            return CLASS_ONLY
        action = torch_actions.action(name, given, sources[0].shape)
        return action if real or isinstance(action, Unknown) else Unknown()


class _Functions(_TorchFunctionMode):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self._recorder.function(function, args, kwargs or {})


class _Operations(_TorchDispatchMode):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """The compiler is off anyway, and asking it to keep out would load it, which takes seconds."""
        return False

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with torch._C.DisableTorchFunction():  # the recorder's own calls are not the model's
            return self._recorder.operation(operation, args, kwargs or {})
