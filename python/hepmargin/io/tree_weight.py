"""The weight that TTree::SetWeight gives to a whole tree, as a column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from hepmargin.io.chunk import Chunk, PendingChunk, Source

TREE_WEIGHT = "tree_weight"


class WithTreeWeight:
    """A source with the column `tree_weight`. If it has one already, as our outputs may, the two are multiplied."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.fields = {**source.fields, TREE_WEIGHT: pa.field(TREE_WEIGHT, pa.float64(), nullable=False)}
        self.notes = source.notes
        self.tree = source.tree
        self.weight = 1.0

    def pending_chunks(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[PendingChunk]:
        stored = [name for name in columns if name in self._source.fields]
        for pending in self._source.pending_chunks(stored, chunk_bytes):
            yield partial(self._weighted, pending)

    def _weighted(self, pending: PendingChunk) -> Chunk:
        chunk = pending()
        weights = np.full(len(chunk), self._source.weight)
        if TREE_WEIGHT in chunk.columns:
            weights *= chunk.numbers(TREE_WEIGHT)
        spelled = {name: digits for name, digits in chunk.spelled.items() if name != TREE_WEIGHT}
        return replace(chunk, columns={**chunk.columns, TREE_WEIGHT: pa.array(weights)}, spelled=spelled)
