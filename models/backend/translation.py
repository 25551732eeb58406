"""A PyTensor graph, recorded on a tape. Whatever depends on no input is computed now, by NumPy.

Only the operations that are named here are recorded, and the tests hold each to PyTensor's at
extreme values. Any other raises `NotImplementedError`, with a name for it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pymc.logprob.utils import CheckParameterValue
from pytensor.compile import SharedVariable
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.traversal import toposort
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.subtensor import unflatten_index_variables

from .composed import COMPOSED, DIRECT, log, log1p, times_logarithm
from .fused import FusedLogProbability
from .interpreter import Do
from .tape import Slots, Tape

# These only move numbers about, so they are run on the slots. Only their first input may vary.
REARRANGING = {"DimShuffle", "Reshape", "JoinDims", "SplitDims", "Alloc", "SpecifyShape"}
REARRANGING |= {"Subtensor", "AdvancedSubtensor", "Split", "ExtractDiag", "Repeat"}
# These subtract a maximum only for precision, so it has no gradient.
SHIFTED = {"Softmax", "LogSoftmax", "LogSumExp"}
# They give their input, and pass its gradient back.
UNCHANGING = {
    "ViewOp",
    "SpecifyAssumptions",
    "InitialPoint",
    "ScalarFromTensor",
    "TensorFromScalar",
}
# They have gradients of their own, which are those of their inner graphs.
OPENED = SHIFTED | {"LogAddExp", "XLogY", "XLog1PY"}
LOGARITHMS = {"Log": log, "Log1p": log1p}
TIMES_LOGARITHM = {"XLogY": log, "XLog1PY": log1p}
BITWISE = {"AND", "OR", "Invert"}


@dataclass(frozen=True)
class Varying:
    slots: Slots


class Translation:
    def __init__(self, tape: Tape) -> None:
        self.tape = tape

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

    def _node(self, node: Any, given: list[Any], is_shifted: bool) -> list[Any]:
        op, name = node.op, _name(node.op)
        varies = [isinstance(x, Varying) for x in given]
        if name in TIMES_LOGARITHM and varies[0]:
            x, y = map(self.slots, given)
            return [
                Varying(times_logarithm(self.tape.apply, x, TIMES_LOGARITHM[name](self.tape, y)))
            ]
        if isinstance(op, OpFromGraph):
            if name == "MinibatchOp" or (any(varies) and _has_own_gradient(op)):
                raise NotImplementedError(f"{op}, which has a gradient or draws of its own")
            inner = dict(zip(op.inner_inputs, given, strict=True))
            return self.values(op.inner_outputs, inner, name in SHIFTED)
        if isinstance(op, CheckParameterValue) and op.can_be_replaced_by_ninf:
            return [self._checked(*given) if self.tape.is_literal else given[0]]
        if not any(varies):
            return _performed(node, given)
        if name in ("Shape", "Shape_i"):
            return _performed(node, [given[0].slots])
        if isinstance(op, CheckAndRaise) and not (self.tape.is_literal and any(varies[1:])):
            if not any(varies[1:]):
                _performed(node, [given[0].slots, *given[1:]])
            return given[:1]
        if name in UNCHANGING:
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
        if name in ("IncSubtensor", "AdvancedIncSubtensor") and not any(varies[2:]):
            return [Varying(self._updated(node, *given))]
        if isinstance(op, Elemwise):
            return [Varying(self._elementwise(node, [self.slots(x) for x in given]))]
        return [Varying(self._combined(op, given, is_shifted))]

    def _checked(self, value: Any, *conditions: Any) -> Varying:
        """As in PyMC, −∞ where a distribution's parameters are out of bounds."""
        each = np.concatenate([self.slots(x).ravel() for x in conditions])
        holding = self.tape.reduce(Do.ADD_PRODUCT, 1, np.array(0), each, 1.0).reshape(())
        all_hold = self.tape.apply(Do.EQUAL, holding, float(each.size))
        return Varying(self.tape.apply(Do.SELECT, all_hold, self.slots(value), -np.inf))

    def _elementwise(self, node: Any, operands: list[Slots]) -> Slots:
        name, f = _name(node.op.scalar_op), self.tape.apply
        kinds = [np.dtype(x.dtype).kind for x in (node.inputs[0], node.outputs[0])]
        if (name in BITWISE and kinds[1] != "b") or (name == "Add" and kinds[1] == "b"):
            raise NotImplementedError(f"{name} of this type")
        if name in DIRECT:
            return f(DIRECT[name], *operands)
        if name in COMPOSED:
            return np.asarray(COMPOSED[name](f, *operands))
        if name == "Switch":
            test, *branches = operands
            return f(
                Do.SELECT, test if kinds[0] == "b" else COMPOSED["NEQ"](f, test, 0.0), *branches
            )
        if name == "Cast" and np.can_cast(node.inputs[0].dtype, node.outputs[0].dtype):
            return operands[0]
        if name in LOGARITHMS:
            return LOGARITHMS[name](self.tape, *operands)
        raise NotImplementedError(name)

    def _combined(self, op: Any, given: list[Any], is_shifted: bool) -> Slots:
        name, tape = _name(op), self.tape
        operands = [self.slots(x) for x in given]
        if name == "MakeVector":
            return np.array(operands)
        if name == "Join":
            return np.concatenate(operands, op.axis)
        if _name(getattr(op, "core_op", op)) == "Dot":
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
        raise NotImplementedError(_name(getattr(op, "core_op", op)))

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
        index = np.arange(whole.size).reshape(whole.shape)[
            unflatten_index_variables(indices, op.idx_list)
        ]
        keeps_last = op.set_instead_of_inc or getattr(op, "ignore_duplicates", False)
        if keeps_last and len(np.unique(index)) < np.size(index):
            raise NotImplementedError("writing twice to one place")
        if op.set_instead_of_inc:
            return np.asarray(_performed(node, [np.array(whole), part, *indices])[0], np.int64)
        added = self.tape.reduce(Do.ADD_PRODUCT, whole.size, index, part, 1.0)
        return self.tape.apply(Do.ADD, whole, added.reshape(whole.shape))


def _name(op: Any) -> str:
    """A user's own operation has its module in its name, so is never taken for PyTensor's."""
    kind = type(op)
    is_known = kind.__module__.partition(".")[0] in ("pytensor", "pymc")
    return kind.__name__ if is_known else f"{kind.__module__}.{kind.__name__}"


def _has_own_gradient(op: Any) -> bool:
    is_overridden = type(op).pullback is not OpFromGraph.pullback and _name(op) not in OPENED
    return is_overridden or op.pullback_overrides is not None


def _performed(node: Any, inputs: list[Any]) -> list[Any]:
    storage: list[list[Any]] = [[None] for _ in node.outputs]
    node.op.perform(node, inputs, storage)
    return [cell[0] for cell in storage]
