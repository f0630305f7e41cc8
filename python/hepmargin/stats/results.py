"""What the statistics return."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from hepmargin._core import stats as core


class Estimate(float):
    """A number that also carries its standard error."""

    error: float

    def __new__(cls, value: float, error: float = float("nan")) -> Self:
        self = super().__new__(cls, value)
        self.error = error
        return self

    @classmethod
    def of(cls, found: core.Estimate) -> Self:
        return cls(found.value, found.error)

    @property
    def value(self) -> float:
        return float(self)


class TestResult(NamedTuple):
    statistic: float
    pvalue: float  # how often the statistic is this large when there is no difference

    @classmethod
    def of(cls, found: core.TestResult) -> Self:
        return cls(found.statistic, found.pvalue)


@dataclass(frozen=True)
class Selection:
    """The events with score ≥ cut."""

    cut: float
    signal: float
    background: float
    significance: Estimate


@dataclass(frozen=True)
class Comparison:
    """Two classifiers' expected significances, and a test of their being equal."""

    first: Estimate
    second: Estimate
    difference: Estimate  # its error allows for both being measured on the same events
    statistic: float
    pvalue: float


@dataclass(frozen=True)
class Verdict:
    """Whether a model treats its training events like new ones."""

    generalised: bool  # no difference is seen at this confidence level
    confidence: float
    pvalue: float  # the smallest of the tests', with Bonferroni's correction
    tests: dict[str, TestResult]
    text: str

    @classmethod
    def of(cls, found: core.Verdict, confidence: float) -> Self:
        tests = {test.name: TestResult.of(test.result) for test in found.tests}
        return cls(found.generalised, confidence, found.pvalue, tests, found.text)

    def __str__(self) -> str:
        return self.text
