"""A PyTensor graph, recorded on a tape. Whatever depends on no input is computed now, by NumPy.

An operation that the tape has no form for raises `NotImplementedError`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
from pymc.logprob.utils import CheckParameterValue
from pytensor.compile import SharedVariable
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.ops import TypeCastingOp
from pytensor.graph.traversal import toposort
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.subtensor import unflatten_index_variables

from .fused import FusedLogProbability
from .interpreter import Do
from .tape import Slots, Tape

# These only move numbers about, so they are run on the slots. Only their first input may vary.
REARRANGING = {"DimShuffle", "Reshape", "JoinDims", "SplitDims", "Alloc", "SpecifyShape"}
REARRANGING |= {"Subtensor", "AdvancedSubtensor", "Split", "ExtractDiag", "Repeat"}
# These subtract a maximum only for precision, so it has no gradient.
SHIFTED = {"Softmax", "LogSoftmax", "LogSumExp"}
DIRECT = {"Sub": Do.SUBTRACT, "TrueDiv": Do.DIVIDE, "Pow": Do.POWER, "LT": Do.LESS, "EQ": Do.EQUAL}
DIRECT |= {"LE": Do.AT_MOST, "Exp": Do.EXP, "Expm1": Do.EXPM1, "Sqrt": Do.SQRT, "Erfc": Do.ERFC}
DIRECT |= {"Sigmoid": Do.SIGMOID, "Softplus": Do.SOFTPLUS, "GammaLn": Do.GAMMALN}
# From a function that records, and the operands. True is 1 and false is 0.
COMPOSED: dict[str, Any] = {
    "Add": lambda f, *x: reduce(partial(f, Do.ADD), x),
    "Mul": lambda f, *x: reduce(partial(f, Do.MULTIPLY), x),
    "Neg": lambda f, a: f(Do.MULTIPLY, a, -1.0),
    "Sqr": lambda f, a: f(Do.MULTIPLY, a, a),
    "Reciprocal": lambda f, a: f(Do.DIVIDE, 1.0, a),
    "Identity": lambda f, a: a,
    "Second": lambda f, a, b: np.broadcast_arrays(a, b)[1],
    "GT": lambda f, a, b: f(Do.LESS, b, a),
    "GE": lambda f, a, b: f(Do.AT_MOST, b, a),
    "NEQ": lambda f, a, b: f(Do.EQUAL, f(Do.EQUAL, a, b), 0.0),
    "AND": lambda f, a, b: f(Do.MULTIPLY, a, b),
    "OR": lambda f, a, b: f(Do.LESS, 0.0, f(Do.ADD, a, b)),
    "Invert": lambda f, a: f(Do.EQUAL, a, 0.0),
    "IsNan": lambda f, a: f(Do.EQUAL, f(Do.EQUAL, a, a), 0.0),
    "IsInf": lambda f, a: f(Do.EQUAL, COMPOSED["Abs"](f, a), np.inf),
    "Sign": lambda f, a: f(Do.SUBTRACT, f(Do.LESS, 0.0, a), f(Do.LESS, a, 0.0)),
    "Abs": lambda f, a: f(Do.MULTIPLY, a, COMPOSED["Sign"](f, a)),
    "Maximum": lambda f, a, b: f(Do.SELECT, f(Do.LESS, a, b), b, a),
    "Minimum": lambda f, a, b: f(Do.SELECT, f(Do.LESS, b, a), b, a),
    "Clip": lambda f, a, low, high: COMPOSED["Minimum"](f, COMPOSED["Maximum"](f, a, low), high),
    "Tanh": lambda f, a: f(Do.SUBTRACT, f(Do.MULTIPLY, f(Do.SIGMOID, f(Do.ADD, a, a)), 2.0), 1.0),
    "Erf": lambda f, a: f(Do.SUBTRACT, 1.0, f(Do.ERFC, a)),
    "Erfcx": lambda f, a: f(Do.MULTIPLY, f(Do.EXP, f(Do.MULTIPLY, a, a)), f(Do.ERFC, a)),
    "Log1mexp": lambda f, a: f(Do.LOG, f(Do.MULTIPLY, f(Do.EXPM1, a), -1.0)),
}


@dataclass(frozen=True)
class Varying:
    slots: Slots


class Translation:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        # PyMC's checks of parameters, each 1 where it holds.
        self.conditions: list[Slots] = []

    def slots(self, value: Any) -> Slots:
        return value.slots if isinstance(value, Varying) else self.tape.constant(value)

    def values(
        self, outputs: Sequence[Any], inputs: Mapping[Any, Any], is_shifted: bool = False
    ) -> list[Any]:
        """Each output as an array or a `Varying`, given the same for the inputs."""
        found = dict(inputs)

        def value(variable: Any) -> Any:
            if variable in found:
                return found[variable]
            is_shared = isinstance(variable, SharedVariable)
            return variable.get_value(borrow=True) if is_shared else variable.data

        with np.errstate(all="ignore"):
            for node in toposort(outputs, blockers=list(inputs)):
                results = self._node(node, [value(x) for x in node.inputs], is_shifted)
                for output, result in zip(node.outputs, results, strict=True):
                    fixed = self.tape.known(result.slots) if isinstance(result, Varying) else None
                    found.setdefault(
                        output, result if fixed is None else fixed.astype(output.dtype)
                    )
        return [value(output) for output in outputs]

    def all_hold(self, conditions: Slots) -> Slots:
        total = self.tape.reduce(Do.ADD_PRODUCT, 1, np.array(0), conditions.ravel(), 1.0)
        return self.tape.apply(Do.EQUAL, total.reshape(()), float(conditions.size))

    def _node(self, node: Any, given: list[Any], is_shifted: bool) -> list[Any]:
        op, name = node.op, type(node.op).__name__
        varies = [isinstance(x, Varying) for x in given]
        if isinstance(op, OpFromGraph):
            inner = dict(zip(op.inner_inputs, given, strict=True))
            return self.values(op.inner_outputs, inner, name in SHIFTED)
        if isinstance(op, CheckParameterValue):
            self.conditions += [self.slots(x) for x in given[1:]]
            return given[:1]
        if not any(varies):
            return _performed(node, given)
        if name in ("Shape", "Shape_i"):
            return _performed(node, [given[0].slots])
        if isinstance(op, TypeCastingOp | CheckAndRaise) or name.endswith(
            ("FromTensor", "FromScalar")
        ):
            return given[:1]
        if name in REARRANGING and not any(varies[1:]):
            return [
                Varying(np.asarray(x, np.int64))
                for x in _performed(node, [given[0].slots, *given[1:]])
            ]
        if isinstance(op, FusedLogProbability):
            floats = [self.slots(x) if k in op.kernel.reals else x for k, x in enumerate(given)]
            if not any(isinstance(x, Varying) for x in floats):
                return [Varying(op.kernel.record(self.tape, floats))]
        if name.endswith("IncSubtensor") and not any(varies[2:]):
            return [Varying(self._updated(node, *given))]
        if isinstance(op, Elemwise):
            return [Varying(self._elementwise(node, [self.slots(x) for x in given]))]
        return [Varying(self._combined(op, given, is_shifted))]

    def _elementwise(self, node: Any, operands: list[Slots]) -> Slots:
        name, tape, f = type(node.op.scalar_op).__name__, self.tape, self.tape.apply
        kinds = [np.dtype(x.dtype).kind for x in (node.inputs[0], node.outputs[0])]
        if name in DIRECT:
            return f(DIRECT[name], *operands)
        if name in COMPOSED:
            return np.asarray(COMPOSED[name](f, *operands))
        if name == "Switch":
            test, *branches = operands
            return f(
                Do.SELECT, test if kinds[0] == "b" else COMPOSED["NEQ"](f, test, 0.0), *branches
            )
        if name == "Cast" and (kinds[1] == "f" or kinds[0] == "b"):
            return operands[0]
        # A probability near 0 or 1 has lost the digits that its logarithm needs.
        if name == "Log":
            do, inner = tape.operands_of(operands[0], Do.EXP, Do.SIGMOID)
            if do == Do.SIGMOID:
                return f(Do.MULTIPLY, f(Do.SOFTPLUS, f(Do.MULTIPLY, inner[0], -1.0)), -1.0)
            return inner[0] if do else f(Do.LOG, *operands)
        if name == "Log1p":
            do, factors = tape.operands_of(operands[0], Do.MULTIPLY)
            if do and (tape.memory[factors[1]] == -1).all():
                do, inner = tape.operands_of(factors[0], Do.SIGMOID)
                if do:
                    return f(Do.MULTIPLY, f(Do.SOFTPLUS, inner[0]), -1.0)
            return f(Do.LOG1P, *operands)
        raise NotImplementedError(name)

    def _combined(self, op: Any, given: list[Any], is_shifted: bool) -> Slots:
        name, tape = type(getattr(op, "core_op", op)).__name__, self.tape
        operands = [self.slots(x) for x in given]
        if name == "MakeVector":
            return np.array(operands)
        if name == "Join":
            return np.concatenate(operands, op.axis)
        if name == "Dot":
            rows, columns = operands[0][..., None, :], operands[1].swapaxes(-1, -2)[..., None, :, :]
            return self._over_axes(Do.ADD_PRODUCT, [-1], *np.broadcast_arrays(rows, columns))
        if name == "Max" and is_shifted:
            return self._over_axes(Do.KEEP_LARGEST, op.axis, operands[0])
        if name == "Sum":
            return self._over_axes(Do.ADD_PRODUCT, op.axis, operands[0], 1.0)
        if name in ("All", "Any"):
            sought = tape.apply(Do.EQUAL, operands[0], 0.0)
            sought = sought if name == "All" else tape.apply(Do.EQUAL, sought, 0.0)
            count = self._over_axes(Do.ADD_PRODUCT, op.axis, sought, 1.0)
            return tape.apply(Do.EQUAL if name == "All" else Do.LESS, 0.0, count)
        raise NotImplementedError(name)

    def _over_axes(self, do: Do, axes: Any, first: Slots, *rest: Slots | float) -> Slots:
        over = tuple(range(first.ndim) if axes is None else axes)
        shape = tuple(np.delete(first.shape, list(over)).astype(int))
        index = np.arange(np.prod(shape, dtype=int)).reshape(shape)
        return self.tape.reduce(do, index.size, np.expand_dims(index, over), first, *rest).reshape(
            shape
        )

    def _updated(self, node: Any, whole: Any, part: Any, *indices: Any) -> Slots:
        """`whole[indices]` set to `part`, or raised by it."""
        whole, part, op = self.slots(whole), self.slots(part), node.op
        if op.set_instead_of_inc:
            return np.asarray(_performed(node, [np.array(whole), part, *indices])[0], np.int64)
        index = np.arange(whole.size).reshape(whole.shape)[
            unflatten_index_variables(indices, op.idx_list)
        ]
        added = self.tape.reduce(Do.ADD_PRODUCT, whole.size, index, part, 1.0)
        return self.tape.apply(Do.ADD, whole, added.reshape(whole.shape))


def _performed(node: Any, inputs: list[Any]) -> list[Any]:
    storage: list[list[Any]] = [[None] for _ in node.outputs]
    node.op.perform(node, inputs, storage)
    return [cell[0] for cell in storage]
