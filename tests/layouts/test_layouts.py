"""One made-up shop is written in the layouts of real shop systems and teaching data sets.

The table and column names are those found in public code on GitHub: schema dumps, and the importers and notebooks
that read these exports. The comment on a layout names the export and the kind of source; a code search for its header
finds it again. Databases keep only the tables and columns around a sale. Every row is made up.
"""

import pytest

from relmine.errors import InputError
from tests.layouts import round_1, round_2, round_3, round_4
from tests.layouts.answers import differences

LAYOUTS = [*round_1.LAYOUTS, *round_2.LAYOUTS, *round_3.LAYOUTS, *round_4.LAYOUTS]

# relmine stops on these layouts and asks, since no name in them is a word.
KNOWN_GAPS = {"sap"}


def case(layout):
    gap = pytest.mark.xfail(layout.name in KNOWN_GAPS, reason="needs options", raises=InputError, strict=True)
    return pytest.param(layout, id=layout.name, marks=gap)


@pytest.mark.parametrize("layout", [case(layout) for layout in LAYOUTS])
def test_a_real_layout_is_read_right_with_no_options(layout, tmp_path):
    assert list(differences(layout, tmp_path)) == []
