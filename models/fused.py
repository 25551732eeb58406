"""Numba kernels that give value and gradient in one pass, as differentiable PyTensor operations."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor import config
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op, node_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.tensor.rewriting.basic import register_specialize

# Reordered arithmetic rounds one way when first compiled and another when loaded from the cache.
# NUTS amplifies that, and the same seed would give other draws.
config.numba__fastmath = False

# The dtype of a float input that has no gradient.
CONSTANT = "double"


@dataclass(frozen=True)
class Kernel:
    function: Any
    inputs: tuple[tuple[str, int], ...]

    @property
    def floats(self) -> list[int]:
        return [k for k, (dtype, _) in enumerate(self.inputs) if dtype == "float64"]

    def tensors(self, values: Sequence[Any]) -> list[Any]:
        kinds = zip(values, self.inputs, strict=True)
        return [
            pt.as_tensor(value, ndim=ndim).astype(np.dtype(dtype).name)
            for value, (dtype, ndim) in kinds
        ]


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
    source = Path(inspect.getfile(function.py_func)).read_bytes()
    return int(hashlib.sha256(source).hexdigest()[:15], 16)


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
