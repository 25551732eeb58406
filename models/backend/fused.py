"""Numba kernels that give value and gradient in one pass, as differentiable PyTensor operations."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op, node_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.link.numba.dispatch.random import numba_core_rv_funcify
from pytensor.tensor.rewriting.basic import register_specialize

from .elementary import inlined
from .interpreter import Do
from .pointers import BYTES, floats_at, integers_at
from .tape import UNUSED, Slots, Step, Tape, instruction, split

# The dtype of a float input that has no gradient.
CONSTANT = "double"


@dataclass(frozen=True)
class Kernel:
    function: Any
    inputs: tuple[tuple[str, int], ...]

    @property
    def floats(self) -> list[int]:
        return [k for k, (dtype, _) in enumerate(self.inputs) if dtype == "float64"]

    @property
    def reals(self) -> list[int]:
        """The float inputs, with a gradient or without."""
        return [k for k, (dtype, _) in enumerate(self.inputs) if np.dtype(dtype).kind == "f"]

    @cached_property
    def entry(self) -> Any:
        """The kernel as the interpreter calls it: with its memory, and a table that has the start
        and shape of each input, of the weights, and of each output."""
        arrays = [*self.inputs, *[("float64", 1)] * 2, *(self.inputs[k] for k in self.floats)]
        views, at = [], 0
        for dtype, ndim in arrays:
            base = "floats_at(memory" if np.dtype(dtype).kind == "f" else "integers_at(table"
            shape = "".join(f"t[{at + 1 + axis}], " for axis in range(ndim))
            views.append(f"carray({base} + {BYTES} * t[{at}]), ({shape}))")
            at += 1 + ndim
        count = len(self.inputs) + 1
        lines = ["t = integers_at(table)", f"found = kernel({', '.join(views[:count])})"]
        lines += [f"copy({view}, found[{k}])" for k, view in enumerate(views[count:])]
        source = "\n    ".join(["def entry(memory, table):", *lines, "return 1"])
        names = {"kernel": self.function, "carray": numba.carray, "copy": _copy}
        names |= {"floats_at": floats_at, "integers_at": integers_at, "__name__": __name__}
        key = hashlib.sha256(
            f"{source}{self.function.__name__}{source_version(self.function)}".encode()
        )
        function = compile_numba_function_src(source, "entry", names, cache_key=key.hexdigest())
        return numba.cfunc("int64(int64, int64)", cache=True)(function)

    def record(self, tape: Tape, inputs: Sequence[Any]) -> Slots:
        """Each row's log probability. Float inputs are slots, and the others arrays."""
        rows = len(inputs[0])
        shapes = [(rows,), *(inputs[k].shape for k in self.floats)]

        def call(weights: Slots) -> tuple[Step, list[Slots]]:
            reads = {
                k: tape.side_by_side(x)
                for k, x in enumerate([*inputs, weights])
                if k in (*self.reals, len(inputs))
            }
            result = tape.allocate((sum(int(np.prod(shape)) for shape in shapes),))
            outputs = split(result, shapes)
            starts = {k: tape.table(x)[0] for k, x in enumerate(inputs) if k not in reads}
            # Integer inputs are placed from the table's own start, after the kernel's address.
            here, entries = tape.table([])[0] + 1, [self.entry.address]
            for k, x in enumerate(
                [*(reads.get(k, x) for k, x in enumerate([*inputs, weights])), *outputs]
            ):
                entries += [
                    starts[k] - here if k in starts else x.flat[0] if x.size else 0,
                    *x.shape,
                ]
            code = instruction(Do.KERNEL, 1, 0, UNUSED, UNUSED, UNUSED, tape.table(entries))
            return Step(Do.KERNEL, result, list(reads.values()), [code]), outputs

        def pass_back(gradient: Slots) -> None:
            slopes = outputs[1:]
            # Where the rows are simply added up, the first call gave their gradient already.
            if (gradient[:rows] != ones).any():
                again, (_, *slopes) = call(gradient[:rows])
                tape.steps.append(again)
            for k, slope in zip(self.floats, slopes, strict=True):
                if tape.known(inputs[k]) is None:
                    tape.add_gradient(inputs[k], slope)

        step, outputs = call(ones := tape.constant(np.ones(rows)))
        tape.steps.append(replace(step, pass_back=pass_back))
        return outputs[0]

    def tensors(self, values: Sequence[Any]) -> list[Any]:
        kinds = zip(values, self.inputs, strict=True)
        return [
            pt.as_tensor(value, ndim=ndim).astype(np.dtype(dtype).name)
            for value, (dtype, ndim) in kinds
        ]


@inlined  # type: ignore[untyped-decorator]
def _copy(target: Any, source: Any) -> None:
    into, values = target.reshape(-1), source.ravel()
    for i in range(len(into)):
        into[i] = values[i]


KERNELS: dict[str, Kernel] = {}


def fuse(name: str, function: Any, *inputs: tuple[str, int]) -> "FusedLogProbability":
    """The operation for a kernel, given each input's dtype and number of dimensions.

    The kernel takes those inputs and then a weight for each row of the first. It returns each
    row's log probability, then the gradient of their weighted sum in each float input.
    """
    KERNELS[name] = Kernel(function, inputs)
    return FusedLogProbability(name)


def source_version(function: Any) -> int:
    """A cache key that changes with a kernel's source, which PyTensor does not look at."""
    own = Path(inspect.getfile(function.py_func))
    files = own, *sorted([*own.parents[1].glob("*.py"), *Path(__file__).parent.glob("*.py")])
    return int(hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:15], 16)


def register_simulator(variable: type, draw_one: Callable[..., Any] | str, simulator: Any) -> None:
    """Let PyTensor compile draws of a random variable, by a function that calls `simulator`.

    That may be given as the source of `draw_one`, which then also has `np`.
    """

    def core(op: Any, node: Any) -> tuple[Any, int]:
        function, version = draw_one, source_version(simulator)
        if isinstance(function, str):
            key = hashlib.sha256(f"{function}{version}".encode()).hexdigest()
            names = {"np": np, "simulator": simulator, "__name__": __name__}
            function = compile_numba_function_src(function, "draw_one", names, cache_key=key)
        return numba_njit(function), version

    numba_core_rv_funcify.register(variable)(core)


class _Fused(Op):  # type: ignore[misc]
    __props__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def kernel(self) -> Kernel:
        return KERNELS[self.name]


class FusedGradient(_Fused):
    def make_node(self, *values: Any) -> Any:
        inputs = [*self.kernel.tensors(values[:-1]), pt.as_tensor(values[-1]).astype("float64")]
        gradients = [inputs[k].type() for k in self.kernel.floats]
        return Apply(
            self, inputs, [pt.tensor(dtype="float64", shape=inputs[0].type.shape[:1]), *gradients]
        )

    def infer_shape(self, node: Any, shapes: Sequence[Any]) -> list[Any]:
        return [shapes[0][:1], *(shapes[k] for k in self.kernel.floats)]

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        results = self.kernel.function(*map(np.ascontiguousarray, inputs))
        for output, result in zip(outputs, results, strict=True):
            output[0] = result


class FusedLogProbability(_Fused):
    def make_node(self, *values: Any) -> Any:
        inputs = self.kernel.tensors(values)
        return Apply(self, inputs, [pt.tensor(dtype="float64", shape=inputs[0].type.shape[:1])])

    def infer_shape(self, node: Any, shapes: Sequence[Any]) -> list[Any]:
        return [shapes[0][:1]]

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        arrays = map(np.ascontiguousarray, inputs)
        outputs[0][0] = self.kernel.function(*arrays, np.ones(len(inputs[0])))[0]

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[k in self.kernel.floats] for k in range(len(node.inputs))]

    def pullback(self, inputs: Sequence[Any], outputs: Any, cotangents: Sequence[Any]) -> list[Any]:
        _, *gradients = FusedGradient(self.name)(*inputs, cotangents[0])
        by_input = dict(zip(self.kernel.floats, gradients, strict=True))
        return [by_input.get(k, DisconnectedType()()) for k in range(len(inputs))]


@register_specialize  # type: ignore[untyped-decorator]
@node_rewriter([FusedLogProbability])  # type: ignore[untyped-decorator]
def take_value_from_gradient(graph: Any, node: Any) -> list[Any] | None:
    """Where a graph needs both, run the kernel once."""
    for other, _ in graph.clients[node.inputs[node.op.kernel.floats[0]]]:
        is_twin = other.op == FusedGradient(node.op.name) and other.inputs[:-1] == node.inputs
        # The weights depend on the value if it is used non-linearly, as in a mixture.
        if is_twin and node.outputs[0] not in ancestors([other.inputs[-1]]):
            return [other.outputs[0]]
    return None


@register_funcify_default_op_cache_key(FusedGradient)  # type: ignore[untyped-decorator]
def _compile_gradient(op: Any, **_: Any) -> tuple[Callable[..., Any], int]:
    function = op.kernel.function

    def fused_gradient(*inputs: Any) -> Any:
        return function(*inputs)

    return numba_njit(fused_gradient), source_version(function)


@register_funcify_default_op_cache_key(FusedLogProbability)  # type: ignore[untyped-decorator]
def _compile_value(op: Any, **_: Any) -> tuple[Callable[..., Any], int]:
    function = op.kernel.function

    def fused_value(*inputs: Any) -> Any:
        return function(*inputs, np.ones(len(inputs[0])))[0]

    return numba_njit(fused_value), source_version(function)
