"""An exam: who scored what on which item, and what else is known about it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from mdtlab.errors import InputError, check_whole, listed
from mdtlab.summary import Summarised

MAX_RESPONSES = 100_000_000


class LeftOut(NamedTuple):
    """A row or column of a file that holds no scores, and why."""

    place: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Exam(Summarised):
    """Scores, examinees × items, with NaN for no score. Everything else is optional.

    >>> Exam(pd.DataFrame({"Q1": [1, 0], "Q2": [2, None]})).totals.tolist()
    [3.0, 0.0]
    """

    scores: pd.DataFrame
    name: str = "Exam"
    answers: pd.DataFrame | None = None  # the options chosen, as text, shaped like `scores`
    key: pd.Series | None = None  # the right option, by item
    max_points: pd.Series | None = None  # by item, where the source states them
    groups: pd.Series | None = None  # by examinee
    levels: pd.Series | None = None  # by examinee
    details: pd.DataFrame = field(default_factory=pd.DataFrame)  # names and other columns, by examinee
    credit: str = ""
    notes: tuple[str, ...] = ()  # how the source was read
    left_out: tuple[LeftOut, ...] = ()

    def __post_init__(self) -> None:
        scores = score_table(self.scores).astype(float)
        refuse_infinities(scores)
        object.__setattr__(self, "scores", scores)
        for name in ("groups", "levels"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, by_examinee(getattr(self, name), scores.index, name))
        if self.details.columns.empty:
            object.__setattr__(self, "details", pd.DataFrame(index=scores.index))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def items(self) -> pd.Index:
        return self.scores.columns

    @property
    def totals(self) -> pd.Series:
        """Each examinee's points, over the items that have a score."""
        return self.scores.sum(axis=1).rename("total")

    @property
    def n_scored(self) -> pd.Series:
        """How many items each examinee's results rest on."""
        return self.scores.notna().sum(axis=1).rename("items")

    def take(self, rows: Any) -> "Exam":
        """The exam of some examinees only, chosen by position or by a True/False mask."""
        positions = np.arange(len(self))[rows if isinstance(rows, slice) else np.asarray(rows)]
        parts = {name: getattr(self, name) for name in ("scores", "answers", "groups", "levels", "details")}
        return replace(
            self, **{name: part.iloc[positions] for name, part in parts.items() if part is not None}
        )

    def sample(self, size: int, seed: int = 0) -> "Exam":
        """A random class of `size` examinees, in their original order."""
        size = check_whole("size", size, 1, len(self))
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), size, replace=False)))

    def select(self, items: Sequence[Hashable] | pd.Index) -> "Exam":
        """The exam of some items only, chosen by name."""
        names = self.items[positions_of(items, self.items)]
        parts = {name: getattr(self, name) for name in ("scores", "answers", "key", "max_points")}
        return replace(self, **{name: part[names] for name, part in parts.items() if part is not None})

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        blanks = int(self.scores.size - self.n_scored.sum())
        lines = [
            f"{self.name}: {len(self):,} examinees × {len(self.items):,} items"
            + (f", {blanks:,} without a score." if blanks else "."),
            *self.notes,
            *(f"Left out {place}: {reason}" for place, reason in self.left_out[:12]),
            f"`left_out` lists {len(self.left_out) - 12:,} more." if len(self.left_out) > 12 else "",
            self.credit,
        ]
        return "\n".join(line for line in lines if line), self.scores.head(5)


Responses: TypeAlias = Exam | pd.DataFrame | pd.Series | np.ndarray | Sequence[Any] | Mapping[Any, Any]
Items: TypeAlias = Sequence[Hashable] | pd.Index


def as_exam(responses: Responses) -> Exam:
    """`responses` itself if it is an exam, or else an exam that holds these scores."""
    return responses if isinstance(responses, Exam) else Exam(score_table(responses))


def score_table(responses: Responses) -> pd.DataFrame:
    """Any accepted form of responses as a numeric table. A flat list, Series or dict is one examinee."""
    if isinstance(responses, Exam):
        return responses.scores
    table = _as_table(responses)
    if table.shape[1] == 0:
        raise InputError("The responses have no items. Give a table with one column for each item.")
    if table.shape[0] == 0:
        raise InputError("The responses have no examinees. Give a table with one row for each examinee.")
    if table.size > MAX_RESPONSES:
        raise InputError(f"{table.size:,} responses are past the limit of {MAX_RESPONSES:,}. Use a sample.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"More than one item is named {listed(repeated)}. Give each item its own name.")
    kinds = set(table.dtypes)
    if all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in kinds) or kinds == {np.dtype(bool)}:
        return table
    numbers = [_numeric(table.iloc[:, i]) for i in range(table.shape[1])]
    return pd.DataFrame(np.transpose(numbers), table.index, table.columns)


def _as_table(responses: Any) -> pd.DataFrame:
    if isinstance(responses, pd.DataFrame):
        return responses
    if isinstance(responses, str) or hasattr(responses, "__fspath__"):
        raise InputError(f"The responses are the text {str(responses)!r}. To read a file, use read_exam.")
    if isinstance(responses, pd.Series):
        return responses.to_frame().T
    try:
        if isinstance(responses, Mapping):
            columns = any(np.ndim(value) for value in responses.values())
            return pd.DataFrame(dict(responses) if columns else [dict(responses)])
        masked = np.ma.isMaskedArray(responses)
        array = responses.astype(float).filled(np.nan) if masked else np.asarray(responses)
    except ValueError:
        raise InputError("The responses differ in length. Put NaN where there is no score.") from None
    if array.ndim not in (1, 2):
        raise InputError(f"The responses have {array.ndim} dimensions. Give a table of examinees × items.")
    return pd.DataFrame(np.atleast_2d(array), copy=False)


def _numeric(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":  # such as pandas' Int64
        return column.to_numpy(dtype=float, na_value=np.nan)
    numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    unread = np.flatnonzero(np.isnan(numbers) & column.notna().to_numpy())
    if unread.size:
        raise InputError(
            f"Item {listed([column.name])} has {listed([column.iloc[unread[0]]])} for examinee "
            f"{listed([column.index[unread[0]]])}, which is not a score. Drop the column if it is not an "
            "item, or score raw answers with read_exam(path, key=...)."
        )
    return numbers


def refuse_infinities(scores: pd.DataFrame) -> None:
    infinite = np.isinf(scores.to_numpy())
    if infinite.any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(
            f"Item {listed([scores.columns[column]])} has an infinite score for examinee "
            f"{listed([scores.index[row]])}. Give the points, or NaN for no score."
        )


def positions_of(names: Items, items: pd.Index) -> np.ndarray:
    """Where the named items stand among `items`."""
    wanted = [names] if isinstance(names, str) or not np.iterable(names) else list(names)
    positions = items.get_indexer(pd.Index(wanted, dtype=object, tupleize_cols=False))
    if (positions < 0).any():
        unknown = [name for name, position in zip(wanted, positions, strict=True) if position < 0]
        raise InputError(f"There is no item {listed(unknown)}. The items are {listed(items)}.")
    return positions


def by_examinee(values: Any, examinees: pd.Index, name: str) -> pd.Series:
    """One value for each examinee, in their order. A Series is matched by label, a list by position."""
    if isinstance(values, Mapping):
        values = pd.Series(values)
    if isinstance(values, pd.Series) and not values.index.equals(examinees):
        if values.index.is_unique and examinees.isin(values.index).all():
            return values.reindex(examinees)
        # A side that is only numbered 0, 1, 2, … has no labels to disagree with.
        if len(values) == len(examinees) and not (is_unlabelled(examinees) or is_unlabelled(values.index)):
            absent = examinees[~examinees.isin(values.index)]
            cause = f"no entry for examinee {listed(absent)}" if len(absent) else "repeated examinee labels"
            raise InputError(f"{name} has {cause}. Index it like the responses, or pass a plain list.")
    if np.ndim(values) != 1:
        raise InputError(f"{name} must be a list or Series with one entry for each examinee.")
    if len(values) != len(examinees):
        raise InputError(
            f"{name} has {len(values):,} entries but there are {len(examinees):,} examinees. "
            "Give one for each, with None where it is unknown."
        )
    return pd.Series(values).set_axis(examinees)


def is_unlabelled(labels: pd.Index) -> bool:
    """Whether these labels are just the 0, 1, 2, … that an array gets."""
    return labels.equals(pd.RangeIndex(len(labels)))


def score_answers(answers: pd.DataFrame, key: pd.Series) -> pd.DataFrame:
    """1 where the answer is the key's, and 0 for any other answer or none."""
    return answers.eq(key, axis=1).astype(float)
