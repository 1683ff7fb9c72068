"""ARFF, SPMF's utility format, and matrices from Python."""

import numpy as np
import pytest
from scipy import sparse

import relmine
from tests.support import singles

FLAGS = "% A shop\n@RELATION 'a shop'\n@attribute 'oat milk' KIND\n@Attribute jam KIND\n@attribute \"Ann's\"\tKIND\n\n@data\n"


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("{ t}", "t,t,?\n?,?,?\n?,t,t % the last\n"),
        ("{0,1}", "1, 1, 0\n0, 0, 0\n0, 1, 1\n"),
        ("{t}", "{0 t, 1 t}\n{}\n{1 t,2 't'}\n"),
        ("{f,t}", "{0 t, 1 t, 2 f}\n{}\n{1 t, 2 t}\n"),
        ("{t,f}", "{2 f}\n{0 f, 1 f, 2 f}\n{0 f}\n"),
        ("numeric", "{0 2, 1 1}\n{ }\n{1 3, 2 1}, {1}\n"),
    ],
)
def test_arff_baskets(tmp_path, kind, data):
    (tmp_path / "a.arff").write_text(FLAGS.replace("KIND", kind) + data)
    shop = relmine.connect(tmp_path / "a.arff")
    assert singles(shop) == {"oat milk": 1, "jam": 2, "Ann's": 1}
    assert max(shop.itemsets(min_count=1).to_arrow()["support"].to_pylist()) == pytest.approx(2 / 3)


def test_arff_records(read):
    header = "@relation r\n@attribute sky {clear,'grey, 5%'}\n@attribute heat real\n@data\n"
    table = read(header + "'grey, 5%',1.250\n'it\\'s',?\n{1 3}\n{0 'grey, 5%'}\n", "a.arff")
    assert table.rows == [("grey, 5%", 1.25), ("it's", None), ("clear", 3), ("grey, 5%", 0)]


@pytest.mark.parametrize("line", ["t,t", "{3 t}", "{0 t", "{0}", "t,t,t,{2}"])
def test_a_broken_arff_row_is_refused(refusal, line):
    assert "line 8 of a.arff" in refusal(FLAGS.replace("KIND", "{t}") + line, "a.arff")


def test_utilities(read, refusal, tmp_path):
    content = "@CONVERTED\n4 7:30:10 20\n7:5:5\n\n4 7 9:6.5:1 2 3.5\n"
    assert [row[1:] for row in read(content, "a.txt").rows[:3]] == [(4, 10), (7, 20), (7, 5)]
    assert singles(relmine.connect(tmp_path / "a.txt")) == {"4": 2, "7": 3, "9": 1}
    assert "line 6 of a.txt" in refusal(content + "4 7:3:3\n", "a.txt")


COUNTS = np.array([[1, 0, 2], [0, 0, 0], [0, 3, 1], [0, 0, 1]])


@pytest.mark.parametrize("layout", [None, "onehot"])
@pytest.mark.parametrize(
    "matrix",
    [COUNTS, COUNTS > 0, np.sign(COUNTS) * 1.0, sparse.csr_matrix(COUNTS), sparse.coo_array(COUNTS > 0)],
)
def test_a_matrix_s_columns_are_its_items(matrix, layout):
    shop = relmine.connect(matrix, layout=layout)
    assert singles(shop) == {"0": 1, "1": 1, "2": 3}
    assert max(shop.itemsets(min_count=1).to_arrow()["support"].to_pylist()) == 3 / 4


def test_a_sparse_matrix_is_never_made_dense_and_its_stored_zeros_are_no_items():
    matrix = sparse.coo_array(([1, 0, 1], ([0, 0, 1], [10**9, 5, 10**9])), shape=(1000, 10**9 + 1))
    assert singles(relmine.connect(matrix)) == {"1000000000": 2}


def test_an_array_may_list_its_items():
    assert singles(relmine.connect(np.array([[11, 0], [11, 12]])[:, ::-1])) == {"0": 1, "11": 2, "12": 1}
    assert singles(relmine.connect(np.array([["tea", "jam"], ["tea", "figs"]]))) == {
        "tea": 2,
        "jam": 1,
        "figs": 1,
    }


@pytest.mark.parametrize("array", [np.array([[11, 12, 0], [13, 0, 0]]), np.ones(3), np.ones((2, 2, 2))])
def test_an_unclear_array_is_refused(array):
    with pytest.raises(relmine.InputError, match="array"):
        relmine.connect(array)
