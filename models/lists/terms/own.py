"""`Term`: a user's own addition to the utility of each word, and how the model takes it in."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ....data import Lists, SwirlError, limits
from ....data.arrays import Floats
from ...backend.function import evaluate
from ...parameters import Parameter
from ..choice import Choice, OwnUtility
from ..inputs import Inputs
from ..options import Options
from ..urns import Urns
from .own_distribution import ListsWithTerms
from .part import Likelihood, Part, as_chosen

_TERMS: dict[str, type["Term"]] = {}


class Term:
    """Subclass this, and give an instance to `Swirl` in `terms`. See docs/own-terms.md.

    name        one word, by which a saved fit finds the class again
    parameters  its `Parameter`s
    equation    what `utility` returns for word i, for people to read
    sentence    what it does, for the method paragraph
    first       it acts on only the first so many responses of a list (all), which is far quicker

    An instance's own attributes are saved with a fit, so they must be numbers, text or lists.
    """

    name: ClassVar[str]
    parameters: Sequence[Parameter] = ()
    equation: str
    sentence: str
    first: int | None = None

    def __init_subclass__(cls) -> None:
        # Defining a name again replaces it, as when a notebook's cell is run twice.
        if "name" in vars(cls):
            _TERMS[cls.name] = cls

    def utility(self, choice: Choice, **parameters: Any) -> Any:
        """What the term adds to each word's log size: responses × words, or what broadcasts to it.

        Each parameter arrives by name, as a column with its value for each response. They are
        tensors while fitting and arrays otherwise, so use arithmetic, `np.exp` and the like.
        """
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({options})"


def checked(term: Term | Mapping[str, Any]) -> Term:
    """A term that has all it needs, from one or from what `stored` gave."""
    if isinstance(term, Mapping):
        if term["name"] not in _TERMS:
            raise SwirlError(
                f"This fit has the term '{term['name']}', which is not defined here. Load it in "
                "Python, after running the code that defines that class."
            )
        restored = object.__new__(_TERMS[term["name"]])
        vars(restored).update(term["options"])
        # The witness notices a change between these two, which the model's `alike` may undo.
        now, then = (
            x.replace(" per group", " per person")
            for x in (_definition(restored), term["definition"])
        )
        if now != then:
            raise SwirlError(
                f"The term '{term['name']}' has changed since this fit was saved. It was "
                f"{term['definition']}, and is now {_definition(restored)}. "
                "Restore it, or fit again."
            )
        return restored
    if not isinstance(term, Term):
        raise SwirlError(f"`terms` takes instances of Term, as in terms=[MyTerm()], not {term!r}.")
    name = type(term).__name__
    lacking = [part for part in ("equation", "sentence") if not getattr(term, part, "")]
    lacking += [] if "name" in vars(type(term)) else ["name"]
    lacking += ["utility"] if type(term).utility is Term.utility else []
    if lacking:
        raise SwirlError(f"The term {name} needs its own {' and '.join(lacking)}. See help(Term).")
    if not all(isinstance(p, Parameter) and p.prior is not None for p in term.parameters):
        raise SwirlError(f"The term {name} needs a list of Parameters, each with a prior.")
    if term.first is not None and term.first < 1:
        raise SwirlError(f"The term {name} has first={term.first}. It must be 1 or more, or None.")
    try:
        json.dumps(vars(term))
    except TypeError as error:
        raise SwirlError(
            f"The term {name} could not be saved with a fit: {error}. Keep such a value on the "
            "class, and not on the instance."
        ) from None
    return term


def stored(term: Term) -> dict[str, Any]:
    return {"name": term.name, "options": vars(term), "definition": _definition(term)}


def defined_terms() -> list[type[Term]]:
    return list(_TERMS.values())


def _definition(term: Term) -> str:
    priors = [f"{p.linked} ~ {p.prior} per {p.per}" for p in term.parameters]
    return "; ".join([term.equation, *priors, *([f"first={term.first}"] if term.first else [])])


class OwnTerms(Part):
    needs_people = True

    def __init__(self, options: Options) -> None:
        self.terms = terms = options.terms
        self.parameters = [as_chosen(p, options) for term in terms for p in term.parameters]
        self.factor = " ".join(f"exp({term.name}_i)" for term in terms)
        self.equations = [
            f"{term.name}_i = {term.equation}"
            + (f", and 0 after response {term.first}" if term.first else "")
            for term in terms
        ]
        self.sentence = self.plainly = " ".join(term.sentence for term in terms)

    def over(self, items: tuple[str, ...]) -> OwnUtility:
        first = max(term.first or limits.RESPONSES for term in self.terms)
        return OwnUtility(items, first, self._utility)

    def in_urns(self, urns: Urns, draw: Mapping[str, Floats], lists: Lists) -> Urns:
        return replace(urns, own=self.over(lists.items))

    def extend(self, likelihood: Likelihood, inputs: Inputs) -> Likelihood:
        lists, design, own = inputs.responses, inputs.design, self.over(inputs.lists.items)
        family: Any = likelihood.responses.func
        given = {k: x for k, x in likelihood.responses.keywords.items() if k != "observed"}
        plain, variable = family.dist(**given, lengths=inputs.lists.lengths), type(family.rv_op)
        arguments = [
            x if one.shared or x.ndim > one.ndim else _for_all(x, len(lists))
            for one, x in zip(variable.arguments, family.arguments(**given), strict=True)
        ]

        owner, position = np.nonzero(lists[:, : own.first] >= 0)
        # A group's first choices are all alike, unless its lists have values of their own.
        is_own = (position > 0) | inputs.predictor.varies_in_groups | bool(arguments[1].size)
        kinds = np.where(is_own, np.arange(len(owner)), -1 - design.urn_index[owner])
        _, unlike, row = np.unique(kinds, return_index=True, return_inverse=True)
        cells = len(unlike) * len(own.items)
        limits.check(
            inputs.lists.log.source, cells, limits.OWN_TERM_CELLS, "responses × words for a term"
        )
        places = lists, owner[unlike], position[unlike]
        # A trial with arrays, in which a mistake in a term gets a message of ours.
        said = np.where(np.arange(lists.shape[1]) < places[2][:, None], lists[places[1]], -1)
        flat = np.full((len(unlike), len(own.items)), -np.log(len(own.items)))
        trial = Choice(own.items, places[2][:, None], said[:, : places[2].max() + 1], flat)
        self._utility(trial, {p.name: np.full((len(unlike), 1), 0.5) for p in self.parameters})

        for p in self.parameters:
            inputs.declare(p)
        values = {p.name: inputs.natural_for_each_list(p) for p in self.parameters}
        before, after = own.log_probabilities(*places, variable, arguments, values)
        chosen = row, lists[owner, position]
        log_p = pm.logp(plain, lists)[owner].inc(after[chosen] - before[chosen])
        responses = ListsWithTerms(lists, own, variable, arguments, values)
        return replace(likelihood, responses=partial(responses.declare, log_p, observed=lists))

    def _utility(self, choice: Choice, values: Mapping[str, Any]) -> Any:
        shape, total = (len(choice.position), len(choice.items)), 0.0
        for term in self.terms:
            added = term.utility(choice, **{p.name: values[p.name] for p in term.parameters})
            array = None
            if isinstance(choice.log_sizes, np.ndarray):
                array = added = (
                    evaluate([added])[0] if hasattr(added, "owner") else np.asarray(added)
                )
            if array is not None and not _fits(array, shape):
                raise SwirlError(
                    f"The utility of the term {term.name} must be finite numbers, with a row for "
                    f"each response and a column for each word. Here that is {shape}, and it gave "
                    f"the shape {array.shape}."
                )
            total = total + (added * (choice.position < term.first) if term.first else added)
        return total


def _fits(utility: Floats, shape: tuple[int, int]) -> bool:
    ends = zip(utility.shape[::-1], shape[::-1], strict=False)
    return (
        utility.ndim <= 2
        and all(n in (1, full) for n, full in ends)
        and bool(np.isfinite(utility).all())
    )


def _for_all(value: Any, count: int) -> Any:
    """A value for each list, from the one that they share."""
    if isinstance(value, np.ndarray):
        return np.repeat(value[None], count, axis=0)
    return pt.broadcast_to(value, [count])
