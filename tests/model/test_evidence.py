"""The roles follow from what the values do, and names are only one clue."""

import random

import pytest

import relmine
from tests.model.sales import LINES, ORDERS, distinct, export, read_right
from tests.support import singles, table

HEADERS = {
    "an order called by its name": "Name=code, Email=email, Total=^sum, Created at=^moment, Lineitem quantity=quantity,"
    "Lineitem name=name, Lineitem price=price, Lineitem sku=sku, Refunded Amount=^zero, Id=^order, Receipt Number=empty",
    "gross and net": "Date=day, Time=clock, Category=group, Item=name, Qty=quantity, Price Point Name=status, SKU=empty,"
    "Gross Sales=taxed, Net Sales=total, Tax=tax, Transaction ID=code, Payment ID=order, Customer ID=empty",
    "a marketplace": "market-order-id=code, order-item-id=row, purchase-date=moment, buyer-email=email, sku=sku,"
    "product-name=name, quantity-purchased=quantity, item-price=total, item-tax=tax, shipping-price=zero",
    "several sellers in an order": "order_id=order, ordered_at=moment, shop_id=seller, product=name, amount=total",
    "lines dated by their delivery": "order_no=order, customer_id=person, date=later, product=name, amount=total",
    "an order's total": "Order Number=order, Order Total Amount=sum, Item #=place, Item Name=name, Quantity=quantity,"
    "Item Price=price",
    "documents": "Document No.=code, Line No.=tens, Sell-to Customer No.=person, No.=sku, Description=name,"
    "Quantity=quantity, Unit Price=price, Amount=total, Amount Including VAT=taxed",
    "items in tens": "Sales Document=order, Item=tens, Material=sku, Description=name, Order Quantity=quantity,"
    "Net Value=total",
    "paths": "Order Reference=code, Order Lines/Product=name, Order Lines/Quantity=quantity, Order Lines/Subtotal=total,"
    "Total=^sum",
    "an amount for each piece": "Ticket=order, Article=name, Qty=quantity, Amount=price",
    "an item id for each line": "item_id=row, order_id=order, name=name, qty_ordered=quantity, row_total=total",
    "a product under an unknown word": "order_id=order, pizza=name, waiter=who, area=status, qty=quantity, price=price",
    "a key under an unknown word": "order_id=order, wine_id=key, wine_name=name, region=group, price=price, qty=quantity",
    "an order rung up at several tills": "check_id=order, date=day, terminal=seller, item=name, amount=total",
    "a key for each line": "transaction_id=row, transaction_date=day, transaction_time=clock, transaction_qty=quantity,"
    "store_id=shop, product_id=key, unit_price=price, product_category=group, product_detail=name",
    "a customer's day": "Member_number=person, Date=day, itemDescription=name, Amount=total",
    "a moment": "Timestamp=moment, Product=name, Total=total",
    "numbers for each day": "date=day, receipt=daily, product=name, amount=total",
    "numbers for each shop": "store_id=shop, receipt_no=in_shop, product=name, amount=total",
    "numbers for each tenant": "tenant=shop, order_id=in_shop, created_at=moment, product=name, amount=total",
    "numbers for each till and day": "Date=day, Register=till, Ticket No=at_till, Item=name, Total=total",
    "German": "Belegnummer=order, Belegdatum=day, Kundennr.=person, Pos=place, Art.-Nr.=sku, Artikelbezeichnung=name,"
    "Menge=quantity, Einzelpreis=price, MwSt-Betrag=tax, Gesamtpreis=total",
    "French": "N° de commande=order, Date de commande=day, Code client=person, Référence produit=sku, Désignation=name,"
    "Qté=quantity, Prix unitaire HT=price, Montant TTC=taxed, Montant HT=total",
    "Spanish": "Nº Factura=order, Fecha=day, Nombre del cliente=who, Código de artículo=sku, Descripción=name,"
    "Cantidad=quantity, Precio unitario=price",
    "Italian": "Numero scontrino=order, Data=day, Prodotto=name, Quantità=quantity, Importo=total",
    "Portuguese": "id_pedido=order, data_venda=day, nome_produto=name, qtde=quantity, valor_unitario=price",
    "Dutch": "Ordernummer=order, Klantnummer=person, Artikelcode=sku, Omschrijving=name, Aantal=quantity, Prijs=price",
    "Polish": "Nr paragonu=order, Nazwa towaru=name, Ilość=quantity, Cena=price, Wartość=total",
    "Russian": "Номер чека=order, Дата=day, Товар=name, Количество=quantity, Цена=price",
}


@pytest.mark.parametrize("name", HEADERS)
def test_an_export_is_read_with_no_options(name):
    read_right(export(HEADERS[name]))


@pytest.mark.parametrize("name", ["a customer's day", "numbers for each till and day", "an order's total"])
def test_the_order_of_the_rows_does_not_matter(name):
    read_right(export(HEADERS[name], random.Random(1).sample(LINES, len(LINES))))


def test_a_key_that_starts_again_is_widened_on_every_database(databases):
    source = databases.holding({"sales": export("sold_at=moment, till=till, receipt=at_till, item=name")})
    found = relmine.connect(source).itemsets()
    assert found.info.baskets == len(ORDERS)
    assert any("receipt starts again" in note for note in found.info.notes)


def test_a_number_that_starts_again_each_day_joins_its_own_header():
    lines = export("date=day, receipt_no=daily, item=name, amount=total")
    source = {"receipt_lines": lines, "receipts": distinct("date=day, receipt_no=daily, customer_id=person")}
    assert read_right(source)["customer"] == "receipts.customer_id"


def test_shops_that_number_in_step_are_never_merged_in_silence():
    header = "date=day, store=shop, receipt_no=in_shop, item=name, amount=total"
    read_right(export(header, sorted(LINES, key=lambda line: line["shop"])))
    with pytest.raises(relmine.InputError, match=r"basket=\['store', 'receipt_no'\]"):
        relmine.connect(export(header)).itemsets()


def test_a_restart_is_seen_beyond_the_sampled_rows():
    rows = [(shop, n, item) for shop in (1, 2) for n in range(6000) for item in "ab"]
    assert relmine.connect(table("store_id receipt_no item", *rows)).itemsets().info.baskets == 12000


def test_neighbouring_lines_of_different_days_leave_the_basket_open():
    with pytest.raises(relmine.InputError, match=r"basket='invoice_no'\n.*date\(date\)"):
        relmine.connect(export("invoice_no=order, date=later, product=name")).itemsets()


def test_a_key_for_each_line_and_a_customers_day_are_both_offered_the_likelier_first():
    with pytest.raises(relmine.InputError, match=r"\['customer_id', 'date\(date\)'\]\n.*'transaction_id'"):
        relmine.connect(export("transaction_id=row, customer_id=person, date=day, product=name")).itemsets()


def test_an_item_id_that_counts_lines_loses_to_the_product():
    lines = export("order_id=order, item_id=place, product_id=key, quantity=quantity, list_price=price")
    assert (
        read_right({"order_items": lines, "products": distinct("product_id=key, name=name")})["item"]
        == "product_id"
    )


def test_an_orders_cells_on_its_first_line_reach_the_others(databases):
    lines = export("order_id=order, ordered_at=^moment, customer_id=^person, channel=^status, product=name")
    source = databases.holding({"sales": lines})
    late = [line for line in LINES if line["day"].day >= 4 and line["status"] == "open"]
    found = singles(relmine.connect(source, since="2025-05-04", where="channel = 'open' AND customer_id > 0"))
    assert sum(found.values()) == len(late)


def test_a_category_stands_in_for_a_product_that_no_column_names():
    source = {
        "List of Orders": distinct("Order ID=code, Order Date=day, CustomerName=who"),
        "Order Details": export("Order ID=code, Amount=total, Profit=tax, Category=group, Sub-Category=name"),
        "Targets": table(
            ["Month of Order Date", "Category", "Target"], ("May", "Tools", 9), ("May", "Fixings", 7)
        ),
    }
    assert read_right(source)["customer"] == "List of Orders.CustomerName"


@pytest.mark.parametrize("shared", ["postal_code", "city_id"])
def test_tables_that_share_a_place_are_not_linked(shared):
    source = {
        "sales": export(f"order_id=order, product=name, {shared}=till"),
        "depots": distinct(f"depot=till, {shared}=till, climate=shop"),
    }
    assert [each["name"] for each in relmine.connect(source).inspect().info.tables] == ["sales"]


def test_a_word_for_a_contact_bans_only_a_contact():
    rows = [(n, "tea", n % 2 == 0, "ab"[n % 2], f"Flat {n % 3}", f"x{n % 3}") for n in range(30)]
    source = table("order_id item mobile_app mobile_os address_line_2 mobile", *rows)
    found = relmine.connect(source).inspect().info.attributes
    assert [each["option"] for each in found] == ["mobile_app", "mobile_os"]


def test_inspect_says_why_and_what_came_second():
    found = relmine.connect(
        export("order_id=order, item_id=place, product=name, qty=quantity, price=total")
    ).inspect()
    reasons = {each["part"]: each for each in found.info.reasons}
    assert "grows with the quantity" in reasons["amount"]["why"]
    assert reasons["item"]["second"]["candidate"] == "item_id"
    assert "counts the lines of each basket" in " ".join(str(found).split())
