"""The kernel as a differentiable PyTensor operation."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType
from pytensor.graph import Apply, Op, node_rewriter
from pytensor.graph.traversal import ancestors
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.tensor.rewriting.basic import register_specialize

from . import kernel
from .kernel import log_likelihood_and_gradient


def source_version(module: ModuleType) -> int:
    """A cache key that changes with a kernel's source, which PyTensor does not look at."""
    return int(hashlib.sha256(Path(str(module.__file__)).read_bytes()).hexdigest()[:15], 16)


def _inputs(lists: Any, beta: Any, gamma: Any, urn: Any) -> list[Any]:
    kinds = [(lists, "int64", 2), (beta, "float64", 2), (gamma, "float64", 1), (urn, "int64", 1)]
    return [pt.as_tensor(value, ndim=ndim).astype(dtype) for value, dtype, ndim in kinds]


class SwirlGradient(Op):  # type: ignore[misc]
    """Log probabilities, and the gradients of their weighted sum in β and γ."""

    __props__ = ()

    def make_node(self, lists: Any, beta: Any, gamma: Any, urn: Any, weights: Any) -> Any:
        inputs = [*_inputs(lists, beta, gamma, urn), pt.as_tensor(weights).astype("float64")]
        return Apply(self, inputs, [inputs[2].type(), inputs[1].type(), inputs[2].type()])

    def infer_shape(self, node: Any, shapes: Sequence[Any]) -> list[Any]:
        return [shapes[2], shapes[1], shapes[2]]

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        results = log_likelihood_and_gradient(*map(np.ascontiguousarray, inputs))
        for output, result in zip(outputs, results, strict=True):
            output[0] = result


class SwirlLogProbability(Op):  # type: ignore[misc]
    """The log probability of each list, given its length. Inputs as in the kernel."""

    __props__ = ()

    def make_node(self, lists: Any, beta: Any, gamma: Any, urn: Any) -> Any:
        inputs = _inputs(lists, beta, gamma, urn)
        return Apply(self, inputs, [inputs[2].type()])

    def infer_shape(self, node: Any, shapes: Sequence[Any]) -> list[Any]:
        return [shapes[2]]

    def perform(self, node: Any, inputs: Sequence[Any], outputs: Sequence[list[Any]]) -> None:
        arrays = map(np.ascontiguousarray, inputs)
        outputs[0][0] = log_likelihood_and_gradient(*arrays, np.ones(len(inputs[0])))[0]

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[False], [True], [True], [False]]

    def pullback(self, inputs: Sequence[Any], outputs: Any, cotangents: Sequence[Any]) -> list[Any]:
        _, d_beta, d_gamma = SwirlGradient()(*inputs, cotangents[0])
        return [DisconnectedType()(), d_beta, d_gamma, DisconnectedType()()]


@register_specialize  # type: ignore[untyped-decorator]
@node_rewriter([SwirlLogProbability])  # type: ignore[untyped-decorator]
def take_value_from_gradient(graph: Any, node: Any) -> list[Any] | None:
    """Where a graph needs both, run the kernel once."""
    for other, _ in graph.clients[node.inputs[1]]:
        is_twin = isinstance(other.op, SwirlGradient) and other.inputs[:4] == node.inputs
        # The weights depend on the value if it is used non-linearly, as in a mixture.
        if is_twin and node.outputs[0] not in ancestors([other.inputs[4]]):
            return [other.outputs[0]]
    return None


@register_funcify_default_op_cache_key(SwirlGradient)  # type: ignore[untyped-decorator]
def _compile_gradient(op: Any, **_: Any) -> tuple[Callable[..., Any], int]:
    def swirl_gradient(lists: Any, beta: Any, gamma: Any, urn: Any, weights: Any) -> Any:
        return log_likelihood_and_gradient(lists, beta, gamma, urn, weights)

    return numba_njit(swirl_gradient), source_version(kernel)


@register_funcify_default_op_cache_key(SwirlLogProbability)  # type: ignore[untyped-decorator]
def _compile_value(op: Any, **_: Any) -> tuple[Callable[..., Any], int]:
    def swirl_value(lists: Any, beta: Any, gamma: Any, urn: Any) -> Any:
        return log_likelihood_and_gradient(lists, beta, gamma, urn, np.ones(len(lists)))[0]

    return numba_njit(swirl_value), source_version(kernel)
