"""What kind of values a column holds, judged from a sample of its cells."""

import re

import numpy as np

from mdtlab.files import vocabulary
from mdtlab.files.sheet import Column
from mdtlab.files.text import as_number, is_nothing, is_word

_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}.*|\d{1,2}:\d\d.*")


class Profile:
    """`numbers` has one for each cell of the sample, and `given` those that are not NaN.

    `counts` and `size` count the cells that hold something, and `values` are their distinct numbers and
    words. `top` is the highest number that is no code for a missing score.
    """

    def __init__(self, column: Column) -> None:
        self.column, self.header, self.role = column, column.header, column.role
        sample = column.sample()
        self.numbers = sample.numbers()
        self.given = self.numbers[~np.isnan(self.numbers)]
        self.counts = {text: n for text, n in sample.counts().items() if not is_nothing(text)}
        self.values = {text.lower() if is_word(text) else as_number(text) for text in self.counts}
        self.size = sum(self.counts.values())
        self.numeric = 2 * len(self.given) >= self.size > 0
        self.top = max(
            (n for n in set(self.given.tolist()) if n == 9 or n not in vocabulary.CODES), default=0
        )
        self.stem = vocabulary.stem(self.header)

    def is_date(self) -> bool:
        return self.size > 0 and all(_DATE.fullmatch(text) for text in self.counts)

    def is_id(self, first: bool) -> bool:
        """Whether the values label people: names, row numbers, or numbers too long to be points."""
        if not self.size:
            return False
        differ = len(self.counts) > 0.8 * self.size
        if not self.numeric:
            return differ and (first or self.size >= 8) and max(map(len, self.counts)) > 1
        padded = any(re.match(r"0\d", text) for text in self.counts)
        whole = not (self.given % 1).any()
        steps = np.diff(self.given)
        counts_up = len(steps) > 1 and steps.min() == steps.max() > 0 and (first or len(steps) > 4)
        large = self.given.min() > 100 or self.top >= 1000
        return whole and (padded or counts_up or large or (first and len(self.counts) == self.size >= 12))
