"""The summary of a job that added columns to a table."""

from dataclasses import dataclass, field
from pathlib import Path

from hepmargin.io.names import listed


def describe_comments(count: int) -> str:
    return f"Skipped {count:,} comment lines, counting titles and repeated headers."


@dataclass(frozen=True)
class Written:
    """What was written. `counts` tells how many rows had each outcome, where the model has outcomes."""

    files: list[Path]
    rows: int
    columns: list[str]  # the new ones
    comment_lines: int  # that were skipped in text files, with titles and repeated headers
    seconds: float
    counts: dict[str, int] = field(default_factory=dict)
    report: Path | None = None
    other_trees: list[str] = field(default_factory=list)  # of the inputs, which a ROOT output does not have
    # By variable, how many rows were outside the range of an SVM's training, and how many missing for the first time.
    outside: dict[str, int] = field(default_factory=dict)
    newly_missing: dict[str, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # the same in words

    def __str__(self) -> str:
        where = self.files[0] if len(self.files) == 1 else f"{len(self.files)} files, from {self.files[0]} on"
        lines = [f"Wrote {self.rows:,} rows to {where}, adding {listed(self.columns)}, in {self.seconds:.1f} s."]
        if self.counts and self.rows:
            shares = [f"{count:,} {outcome} ({100 * count / self.rows:.3g}%)" for outcome, count in self.counts.items()]
            lines.append(", ".join(shares))
        lines += self.remarks
        if self.comment_lines:
            lines.append(describe_comments(self.comment_lines))
        if self.other_trees:
            lines.append(f"The input's other trees are left out: {listed(self.other_trees)}.")
        if self.report:
            lines.append(f"The report is in {self.report}.")
        return "\n".join(lines)
