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
from ...parameters import LINKS, Parameter
from ..choice import Choice, OwnUtility
from ..inputs import Inputs
from ..relations import Relations
from ..urns import Urns
from .own_distribution import ListsWithTerms
from .part import Likelihood, Part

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
        if _definition(restored) != term["definition"]:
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
    takes_people_as_alike = True

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.parameters = [parameter for term in terms for parameter in term.parameters]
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
        given = dict(likelihood.responses.keywords)
        del given["observed"]
        plain = likelihood.responses.func.dist(**given, lengths=inputs.lists.lengths)  # type: ignore[attr-defined]

        owner, position = np.nonzero(lists[:, : own.first] >= 0)
        # A group's first choices are all alike, unless people have parameters of their own.
        is_own = (position > 0) | any(p.per == "person" for p in self.parameters)
        kinds = np.where(is_own, np.arange(len(owner)), -1 - design.urn_index[owner])
        _, unlike, row = np.unique(kinds, return_index=True, return_inverse=True)
        cells = len(unlike) * len(own.items)
        limits.check(
            inputs.lists.log.source, cells, limits.OWN_TERM_CELLS, "responses × words for a term"
        )
        places = lists, owner[unlike], position[unlike]
        # A trial with arrays, in which a mistake in a term gets a message of ours.
        trial = np.full(len(lists), 0.5)
        flat = np.zeros((design.urn_index.max() + 1, len(own.items)))
        own.log_probabilities(
            *places, design.urn_index, flat, -trial, [], {p.name: trial for p in self.parameters}
        )
        values = {p.name: _for_each_list(p, inputs) for p in self.parameters}
        relations, cueing = _cueing(given, len(own.items))
        cueings = relations.cueings(*cueing) if relations else []
        urn, beta, gamma = given["urn"], given["beta"], given["log_alpha"]
        before, after = own.log_probabilities(*places, urn, beta, gamma, cueings, values)
        said = row, lists[owner, position]
        log_p = pm.logp(plain, lists[:, : inputs.lists.lengths.max()])
        log_p = log_p[owner].inc(after[said] - before[said])
        responses = ListsWithTerms(lists, urn, own, relations, tuple(values))
        declare = partial(responses.declare, log_p, gamma, values.values(), beta, cueing)
        return replace(likelihood, responses=partial(declare, observed=lists))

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


def _for_each_list(parameter: Parameter, inputs: Inputs) -> Any:
    value = inputs.declare(parameter)
    if parameter.per == "person":
        return LINKS[parameter.link].back_in_graph(inputs.for_each_list(parameter))
    if parameter.per == "group":
        return value[inputs.design.group_index]
    return pt.broadcast_to(value, [len(inputs.lists)])


def _cueing(given: Mapping[str, Any], n_items: int) -> tuple[Relations | None, list[Any]]:
    """As `Urns` holds them."""
    if "lag_weights" not in given:
        return None, []
    relations = Relations(
        given.get("similarity", np.empty((0, n_items))), given.get("pairs", np.empty((0, 2), int))
    )
    eta, strength = (
        given.get(name, pt.ones(given["beta"].shape[0])) for name in ("eta", "strength")
    )
    return relations, [eta, strength, given["lag_weights"], given.get("edges", pt.zeros(0))]
