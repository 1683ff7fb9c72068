"""Each miner, from the table `lines` to a labelled result, fed as an expert would feed it."""

import zlib
from itertools import pairwise

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def relmine_(path, job, engine="auto", **options):
    import relmine

    shop = relmine.connect(duckdb.connect(path, read_only=True), engine=engine, **options)
    limits = {"min_count": job.min_count, "max_length": job.max_length}
    if job.confidence:
        return (
            lambda: shop.rules(**limits, min_confidence=job.confidence).to_arrow(),
            lambda found: _rule_digest(found["antecedent"], found["consequent"], found["count"]),
        )
    return lambda: shop.itemsets(**limits).to_arrow(), lambda found: digest(found["items"], found["count"])


def pyfim(path, job, algorithm):
    import fim

    database = duckdb.connect(path, read_only=True)
    limits = {"supp": -job.min_count} | ({"zmax": job.max_length} if job.max_length else {})
    if job.confidence:
        limits |= {"target": "r", "conf": 100 * job.confidence, "zmin": 2, "mode": "o", "report": "ascl"}

    def work():
        matrix, names = _coded(database, job)
        held = np.array(names, object)[matrix.indices].tolist()
        return getattr(fim, algorithm)([held[a:b] for a, b in pairwise(matrix.indptr.tolist())], **limits)

    def sum_up(found):
        columns = list(zip(*found, strict=True))
        if job.confidence:
            return _rule_digest(pa.array(columns[1]), pa.array([[name] for name in columns[0]]), columns[2])
        return digest(pa.array(columns[0]), columns[1])

    return work, sum_up


def rusket_(path, job, algorithm):
    import rusket

    database = duckdb.connect(path, read_only=True)

    def work():
        matrix, names = _coded(database, job)
        total = matrix.shape[0]
        found = getattr(rusket, algorithm)(
            matrix, (job.min_count - 0.5) / total, max_len=job.max_length, column_names=names
        )
        if job.confidence:
            found = rusket.association_rules(
                found,
                total,
                min_threshold=job.confidence - 1e-9,
                return_metrics=["support", "confidence", "lift"],
            )
        return found, total

    return work, _frame_digest


def mlxtend_(path, job, algorithm):
    import pandas as pd
    from mlxtend import frequent_patterns

    database = duckdb.connect(path, read_only=True)

    def work():
        matrix, names = _coded(database, job)
        total = matrix.shape[0]
        flags = pd.DataFrame(matrix.toarray(), columns=names, copy=False)
        mine = getattr(frequent_patterns, algorithm)
        found = mine(flags, (job.min_count - 0.5) / total, use_colnames=True, max_len=job.max_length)
        if job.confidence:
            found = frequent_patterns.association_rules(found, total, min_threshold=job.confidence - 1e-9)
        return found, total

    return work, _frame_digest


def fastapriori_(path, job, algorithm):
    import fastapriori
    import pandas as pd

    database = duckdb.connect(path, read_only=True)

    def work():
        matrix, names = _coded(database, job)
        lines = pd.DataFrame(dict(zip(["basket", "item"], matrix.tocoo().coords, strict=True)))
        support = (job.min_count - 0.5) / lines["basket"].nunique()
        found = fastapriori.find_associations(
            lines, "basket", "item", min_support=support, algo=algorithm, sorted_by=None
        )
        found = found[found["item_A"] < found["item_B"]]
        return np.array(names, object)[found[["item_A", "item_B"]].to_numpy(int)], found["instances"]

    return work, lambda found: digest(pa.array(found[0].tolist()), found[1])


def _coded(database, job):
    """SQL drops the rare items and codes the rest; the baskets become the rows of a sparse matrix."""
    from scipy import sparse

    database.execute(f"""
        CREATE OR REPLACE TEMPORARY TABLE kept AS
        SELECT item, (row_number() OVER () - 1)::INT AS code
        FROM lines WHERE item IS NOT NULL GROUP BY item HAVING count(*) >= {job.min_count}""")
    names = database.sql("SELECT item FROM kept ORDER BY code").to_arrow_table()["item"].to_pylist()
    lines = database.sql("SELECT basket, code FROM lines JOIN kept USING (item)").to_arrow_table()
    baskets = pc.dictionary_encode(lines["basket"]).combine_chunks()
    entries = np.ones(len(lines), bool), (baskets.indices.to_numpy(), lines["code"].to_numpy())
    return sparse.csr_matrix(entries, shape=(len(baskets.dictionary), len(names))), names


def _frame_digest(result):
    found, total = result

    def lists(column):
        return pa.array([list(items) for items in found[column]])

    if "itemsets" in found:
        return digest(lists("itemsets"), np.rint(found["support"] * total))
    found = found[found["consequents"].map(len) == 1]
    return _rule_digest(lists("antecedents"), lists("consequents"), np.rint(found["support"] * total))


def digest(itemsets, counts):
    """The number of itemsets of two or more items, and a checksum of their names and counts in any order."""
    hashes, lengths = _hashed(itemsets)
    return int((lengths > 1).sum()), int((hashes * hashes * np.array(counts, np.uint64))[lengths > 1].sum())


def _rule_digest(lefts, rights, counts):
    left, right = _hashed(lefts)[0], _hashed(rights)[0]
    return len(left), int((left * left * right * np.array(counts, np.uint64)).sum())


def _hashed(lists):
    lengths = pc.list_value_length(lists).to_numpy()
    names = pc.dictionary_encode(pa.chunked_array(pc.list_flatten(lists).cast(pa.string()))).combine_chunks()
    hashes = np.array([zlib.crc32(name.encode()) for name in names.dictionary.to_pylist()], np.uint64)
    return np.add.reduceat(hashes[names.indices.to_numpy()], np.cumsum(lengths) - lengths), lengths
