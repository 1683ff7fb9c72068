"""Every column type of every database is read right, in each part that it can play."""

import pytest

import relmine
from tests.databases import WAREHOUSES, marks_of
from tests.sources import column_types as types
from tests.support import counts, sets, singles

LINE = {"order_id": "INTEGER", "item": "VARCHAR(8)"}


def each(cases_by_kind, engines=("auto", "sql")):
    """Run a test on each case of each database, under every engine that the database has."""
    parameters = [
        pytest.param(kind, engine, case, marks=_marks(kind, engine), id=f"{kind}-{engine}-{_id(case)}")
        for kind, cases in cases_by_kind.items()
        for case in (cases.items() if isinstance(cases, dict) else cases)
        for engine in (["auto"] if kind in WAREHOUSES else engines)
    ]
    return pytest.mark.parametrize(("databases", "engine", "case"), parameters, indirect=["databases"])


def _marks(kind, engine):
    is_slow = engine == "sql" and kind != "spark"
    return [*marks_of(kind), *[pytest.mark.slow] * is_slow]


def _id(case):
    if isinstance(case, str):
        return case
    return f"{case[0]} {case[1]}" if isinstance(case[1], str) else case[0]


def literal(value):
    return value if isinstance(value, str) else value[0]


def shown(value):
    return value.strip("'") if isinstance(value, str) else value[1]


@each(types.NAMES)
def test_keys_labels_and_attributes(databases, engine, case, request):
    type_, values = case
    if (databases.kind, values) == ("sqlite", types.LARGE):
        reason = "SQLite's numeric attributes are read as doubles"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True, raises=AssertionError))
    a, b = map(literal, values)
    source = databases.declaring(
        sold=({"order_id": type_, "product_id": type_, "tag": type_}, [(a, a, a), (a, b, a), (b, a, b)]),
        products=(
            {"product_id": type_, "name": "VARCHAR(8)", "mark": type_},
            [(a, "'tea'", a), (b, "'jam'", b)],
        ),
    )
    model = {"table": "sold", "engine": engine}
    assert counts(relmine.connect(source, **model).itemsets()) == sets(tea=2, jam=1, jam_tea=1)

    found = singles(relmine.connect(source, label="mark", attributes=["tag"], bins=["tag=none"], **model))
    first, second = map(shown, values)
    assert found == {first: 2, second: 1, f"tag={first}": 1, f"tag={second}": 1}


@each(types.TRUTHS)
def test_truths(databases, engine, case):
    type_, (true, false) = case
    rows = [(1, "'tea'", true), (2, "'tea'", true), (3, "'tea'", false)]
    source = databases.declaring(sold=(LINE | {"gift": type_}, rows))
    found = singles(relmine.connect(source, attributes=["gift"], engine=engine))
    assert found == {"tea": 3, "gift=true": 2, "gift=false": 1}


def revenues(databases, engine, type_, quantity, amounts):
    """The last line has a quantity of 0, so it does not count."""
    lines = [(1, "'tea'", quantity), (1, "'jam'", quantity), (2, "'tea'", quantity), (2, "'jam'", 0)]
    rows = [(*line, amount) for line, amount in zip(lines, amounts, strict=True)]
    source = databases.declaring(sold=(LINE | {"quantity": type_, "total": type_}, rows))
    shop = relmine.connect(source, quantity="quantity", amount="total", engine=engine)
    [rule] = shop.rules(min_count=1, consequent="jam", min_confidence=0, min_lift=0, measures=["revenue"])
    return rule["count"], rule["confidence"], rule["revenue"]


@each(types.WHOLE_NUMBERS)
def test_whole_quantities_and_amounts(databases, engine, case):
    assert revenues(databases, engine, case, 2, [100, 120, 7, 9]) == (1, 0.5, 220)


@each(types.OTHER_NUMBERS)
def test_fractional_quantities_and_amounts(databases, engine, case):
    amounts = ["'1200'", "'2.25'", "'7'", "'9'"]
    assert revenues(databases, engine, case, "'0.25'", amounts) == (1, 0.5, 1202.25)


def in_new_york(source, engine, **model):
    return relmine.connect(source, timezone="America/New_York", engine=engine, **model)


@each(types.TIMES)
def test_times(databases, engine, case):
    type_, time = case
    rows = [(1, "'tea'", time), (2, "'tea'", time), (3, "'jam'", time.replace("-01-", "-02-"))]
    source = databases.declaring(sold=(LINE | {"sold_at": type_}, rows))
    shop = in_new_york(source, engine, attributes=["weekday", "hour"], since="2025-01-03", until="2025-01-04")
    assert singles(shop) == {"tea": 2, "weekday=Friday": 2, "hour=23": 2}


@each(types.DATES)
def test_no_zone_moves_a_date(databases, engine, case):
    rows = [(1, "'tea'", "'2025-01-03'"), (2, "'jam'", "'2025-01-04'"), (3, "'jam'", "'2025-01-02'")]
    source = databases.declaring(sold=(LINE | {"sold_on": case}, rows))
    shop = in_new_york(source, engine, attributes=["weekday"], since="2025-01-03", until="2025-01-04")
    assert singles(shop) == {"tea": 1, "weekday=Friday": 1}


@each(types.CLOCKS)
def test_a_date_is_joined_by_its_time_of_day(databases, engine, case):
    rows = [(1, "'tea'", "'2025-01-03'", "'23:30:00'"), (2, "'tea'", "'2025-01-03'", "'10:05:00'")]
    source = databases.declaring(sold=(LINE | {"order_date": "DATE", "order_time": case}, rows))
    assert singles(in_new_york(source, engine, attributes=["hour"])) == {"tea": 2, "hour=23": 1, "hour=10": 1}


@each(types.BYSTANDERS)
def test_a_column_that_plays_no_part_does_no_harm(databases, engine, case):
    type_, value = case
    rows = [(1, "'tea'", value), (1, "'jam'", value), (2, "'tea'", value)]
    source = databases.declaring(sold=(LINE | {"extra": type_}, rows))
    assert counts(relmine.connect(source, engine=engine).itemsets()) == sets(tea=2, jam=1, jam_tea=1)


def on_servers(cases_by_kind):
    """A query's columns have no declared types, so a server's driver alone says what they hold."""
    kinds = (types.POSTGRESQL, types.MARIADB, types.CLICKHOUSE)
    return each({kind: cases_by_kind[kind] for kind in kinds}, engines=["auto"])


@on_servers(types.NAMES)
def test_keys_of_a_query(databases, engine, case):
    type_, values = case
    a, b = map(literal, values)
    source = databases.declaring(
        sold=({"order_id": type_, "product_id": type_}, [(a, a), (a, b), (b, a)]),
        products=({"product_id": type_, "name": "VARCHAR(8)"}, [(a, "'tea'"), (b, "'jam'")]),
    )
    shop = relmine.connect(source, query="SELECT * FROM sold", engine=engine)
    assert counts(shop.itemsets()) == sets(tea=2, jam=1, jam_tea=1)


@on_servers(types.TIMES)
def test_times_of_a_query(databases, engine, case):
    type_, time = case
    source = databases.declaring(sold=(LINE | {"sold_at": type_}, [(1, "'tea'", time)]))
    shop = in_new_york(source, engine, query="SELECT * FROM sold", attributes=["hour"])
    assert singles(shop) == {"tea": 1, "hour=23": 1}
