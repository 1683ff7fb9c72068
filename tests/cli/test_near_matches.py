import pytest

import relmine
from relmine.wording import suggestion

NAMES = [
    "WHITE HANGING HEART T-LIGHT HOLDER",
    "RED HANGING HEART T-LIGHT HOLDER",
    "CAT LITTER",
    "CAT FOOD",
    "BATTER",
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cat liter", "'CAT LITTER'"),
        ("litter", "'CAT LITTER'"),
        ("heart white", "'WHITE HANGING HEART T-LIGHT HOLDER'"),
        ("red hangng", "'RED HANGING HEART T-LIGHT HOLDER'"),
        ("cat", "'CAT FOOD' or 'CAT LITTER'"),
    ],
)
def test_a_misspelt_or_partial_name_gets_its_near_matches(typed, meant):
    assert suggestion(typed, NAMES) == f" Did you mean {meant}?"


def test_nothing_is_suggested_for_a_name_like_none():
    assert suggestion("motor oil", NAMES) == ""


@pytest.fixture(scope="module")
def shop(small_shop):
    with relmine.connect(small_shop).snapshot() as snapshot:
        yield snapshot


@pytest.mark.parametrize(
    ("command", "option", "more"),
    [
        *(
            (name, "about", {})
            for name in ("discover", "report", "product", "substitutes", "next", "audience")
        ),
        ("explain", "if_", {"then": "milk"}),
        ("recommend", "have", {}),
        ("tree", "target_item", {"per": "customer"}),
    ],
)
@pytest.mark.parametrize(
    ("typed", "meant"), [("peanut buter", "peanut butter"), ("eggs and buter", "eggs and butter")]
)
def test_every_command_offers_near_matches_from_every_level(shop, command, option, more, typed, meant):
    with pytest.raises(relmine.InputError, match=f"Did you mean '{meant}'"):
        getattr(shop, command)(**{option: typed}, **more)


def test_a_constraint_offers_near_matches(shop):
    assert any(
        "Did you mean 'peanut butter'" in note for note in shop.rules(include="peanut buter").info.notes
    )
