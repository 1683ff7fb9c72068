"""These are ten of the layouts, drawn at random."""

import csv

from tests.layouts.layout import Layout, Table
from tests.layouts.writers import Text, database, documents, workbook

LAYOUTS = [
    # WooCommerce's analytics tables, from public WordPress dumps.
    Layout(
        "woocommerce",
        database,
        [
            Table(
                "wp_wc_order_product_lookup",
                "lines",
                """
                order_item_id={line_id} | order_id={order_id} | product_id={product_id} | variation_id=0
                customer_id={customer_id} | date_created={at} | product_qty={qty} | product_net_revenue={net}
                product_gross_revenue={net_with_tax} | coupon_amount={discount} | tax_amount={tax}
                shipping_amount=0.0 | shipping_tax_amount=0.0
                """,
                key="order_item_id",
            ),
            Table(
                "wp_wc_order_stats",
                "orders",
                """
                order_id={order_id} | parent_id=0 | date_created={at} | date_created_gmt={at}
                date_paid={cancelled:{at};} | date_completed={cancelled:{shipped};}
                num_items_sold={unit_count} | total_sales={total} | tax_total={order_tax} | shipping_total=0.0
                net_total={subtotal} | returning_customer={way:0;1;1}
                status={cancelled:wc-completed;wc-cancelled} | customer_id={customer_id}
                """,
                key="order_id",
            ),
        ],
        cancellations=True,
        discounts=True,
        revenue=("net", "net_with_tax"),
    ),
    # The teaching file sales_data_sample.csv, as public course work describes it.
    Layout(
        "sales_data_sample",
        Text(encoding="latin-1"),
        [
            Table(
                "sales_data_sample.csv",
                "lines",
                """
                ORDERNUMBER={order_id} | QUANTITYORDERED={qty} | PRICEEACH={price} | ORDERLINENUMBER={line_no}
                SALES={net} | ORDERDATE={us_day} 0:00 | STATUS={cancelled:Shipped;Cancelled}
                QTR_ID={quarter} | MONTH_ID={at.month} | YEAR_ID={at.year} | PRODUCTLINE={category}
                MSRP={price_with_tax:.0f} | PRODUCTCODE=S10_{product_id} | CUSTOMERNAME={customer}
                PHONE=555{customer_id} | ADDRESSLINE1={street} | ADDRESSLINE2 | CITY={city} | STATE
                POSTALCODE={postcode} | COUNTRY=USA | TERRITORY=NA | CONTACTLASTNAME=L{customer_id}
                CONTACTFIRSTNAME=F{customer_id} | DEALSIZE={way:Small;Medium;Large}
                """,
            )
        ],
        cancellations=True,
        product_keys=("S10_{product_id}",),
    ),
    # Amazon's flat file of all orders, from the report classes of the CaponicaAmazonMwsComplete library.
    # The item's price is that of the whole line, before the promotion.
    Layout(
        "amazon",
        Text(delimiter="\t"),
        [
            Table(
                "orders.txt",
                "lines",
                """
                amazon-order-id=112-40{order_id}-55{order_id} | merchant-order-id
                purchase-date={at:%Y-%m-%dT%H:%M:%S}+00:00
                last-updated-date={shipped:%Y-%m-%dT%H:%M:%S}+00:00
                order-status={cancelled:Shipped;Cancelled} | fulfillment-channel={way:Amazon;Amazon;Merchant}
                sales-channel=Amazon.com | order-channel | url
                ship-service-level={way:Standard;Expedited;Standard} | product-name={product} | sku={sku}
                asin=B07XQ4K{product_id} | item-status={cancelled:Shipped;Cancelled}
                quantity={cancelled:{qty};0} | currency={cancelled:USD;} | item-price={cancelled:{gross};}
                item-tax={cancelled:{tax};} | shipping-price | shipping-tax | gift-wrap-price | gift-wrap-tax
                item-promotion-discount={discounted:;{discount}} | ship-promotion-discount | ship-city={city}
                ship-state=KY | ship-postal-code={postcode} | ship-country=US
                promotion-ids={discounted:;SPRING} | is-business-order=false | purchase-order-number
                price-designation
                """,
            )
        ],
        cancellations=True,
        discounts=True,
        customers=False,
        product_keys=("{sku}", "B07XQ4K{product_id}"),
    ),
    # Toast's ItemSelectionDetails.csv, as a public importer quotes it from Toast's data export field reference.
    Layout(
        "toast",
        Text(),
        [
            Table(
                "ItemSelectionDetails.csv",
                "lines",
                """
                Location={store} | Order Id=9000{order_id} | Order #={number_in_day_and_store}
                Sent Date={at.month}/{at.day}/{at:%y %I:%M %p}
                Order Date={at.month}/{at.day}/{at:%y %I:%M %p} | Check Id=8000{order_id}
                Server=Server {staff_id} | Table={way:4;7;} | Dining Area={way:Main;Patio;} | Service=All Day
                Dining Option={way:Dine In;Dine In;Take Out} | Item Selection Id=7000{line_id}
                Item Id=400000{product_id} | Master Id=300000{product_id} | SKU | Menu Item={product}
                Menu Subgroup(s) | Menu Group={category} | Menu=Main | Sales Category=Food
                Gross Price={gross} | Discnt={discount} | Net Price={net} | Qty={qty} | Tax={tax}
                Void?={cancelled:False;True} | Deferred=False | Tax Exempt=False
                Tax Inclusion Option=NOT_INCLUDED | Dining Option Tax | Tab Name
                """,
            )
        ],
        cancellations=True,
        discounts=True,
        customers=False,
        product_keys=("400000{product_id}", "300000{product_id}"),
    ),
    # The Ta Feng grocery data, as public course work quotes its first rows. It has no order key, AMOUNT is the
    # quantity, and ASSET and SALES_PRICE are the line's cost and total.
    Layout(
        "ta_feng",
        Text(quoting=csv.QUOTE_ALL),
        [
            Table(
                "ta_feng.csv",
                "lines",
                """
                TRANSACTION_DT={us_day} | CUSTOMER_ID={customer_id:08} | AGE_GROUP={segment:25-29;35-39;45-49}
                PIN_CODE={segment:115;221;114} | PRODUCT_SUBCLASS=11040{category_id}
                PRODUCT_ID=4710199010{product_id} | AMOUNT={qty} | ASSET={line_cost_cents}
                SALES_PRICE={net_cents}
                """,
            )
        ],
        revenue=("net_cents",),
        product_keys=("4710199010{product_id}",),
    ),
    # The Sample Superstore data set, as public course work loads it. Sales are already net of the discount.
    Layout(
        "superstore",
        workbook,
        [
            Table(
                "Orders",
                "lines",
                """
                Row ID={line_id} | Order ID=CA-2025-1{order_id} | Order Date={at:%Y-%m-%d}
                Ship Date={shipped:%Y-%m-%d} | Ship Mode={way:Standard Class;Second Class;First Class}
                Customer ID=CU-{customer_id} | Customer Name={customer}
                Segment={segment:Consumer;Corporate;Home Office} | Country=United States | City={city}
                State=Kentucky | Postal Code={postcode} | Region=South | Product ID={sku} | Category=Groceries
                Sub-Category={category} | Product Name={product} | Sales={net} | Quantity={qty}
                Discount={share_off} | Profit={profit}
                """,
            )
        ],
        discounts=True,
    ),
    # Dolibarr's invoices, from public copies of its install scripts. Every table's key is called rowid.
    Layout(
        "dolibarr",
        database,
        [
            Table(
                "llx_facturedet",
                "lines",
                """
                rowid={line_id} | fk_facture={order_id} | fk_parent_line | fk_product={product_id} | label
                description | tva_tx=10.0 | qty={qty} | remise_percent={percent_off} | subprice={price}
                total_ht={net} | total_tva={tax} | total_ttc={net_with_tax} | product_type=0 | special_code=0
                rang={line_no}
                """,
                key="rowid",
                links={"fk_facture": "llx_facture"},
            ),
            Table(
                "llx_facture",
                "orders",
                """
                rowid={order_id} | ref=FA{at:%y%m}-{order_id} | entity=1 | type=0 | fk_soc={customer_id}
                datec={at} | datef={at:%Y-%m-%d} | date_lim_reglement={due:%Y-%m-%d} | paye=1
                total_ht={subtotal} | total_tva={order_tax} | total_ttc={total} | fk_statut=2
                fk_user_author={staff_id}
                """,
                key="rowid",
                links={"fk_soc": "llx_societe"},
            ),
            Table(
                "llx_product",
                "products",
                """
                rowid={product_id} | ref={sku} | entity=1 | label={product} | price={price}
                price_ttc={price_with_tax} | tva_tx=10.0 | tosell=1
                """,
                key="rowid",
            ),
            Table(
                "llx_societe",
                "customers",
                """
                rowid={customer_id} | nom={customer} | entity=1 | zip={postcode} | town={city} | email={email}
                client=1
                """,
                key="rowid",
            ),
        ],
        discounts=True,
        revenue=("net", "net_with_tax"),
    ),
    # MongoDB's sample collection of sales, as a public tutorial quotes one of its documents.
    Layout(
        "mongodb_sales",
        documents,
        [
            Table(
                "sales.jsonl",
                "lines",
                """
                _id="{order_uuid.hex:.24}" | saleDate="{at:%Y-%m-%dT%H:%M:%S}.000Z" | items[].name="{product}"
                items[].tags=["{category}", "general"] | items[].price="{price}" | items[].quantity={qty}
                storeLocation="{store}" | customer.gender="{segment:M;F;F}" | customer.age={age}
                customer.email="{email}" | customer.satisfaction={way:3;4;5} | couponUsed=false
                purchaseMethod="{way:In store;Online;Phone}"
                """,
            )
        ],
    ),
    # Xero's template for sales invoices, as several public exporters write it. The discount is a percentage.
    Layout(
        "xero",
        Text(),
        [
            Table(
                "SalesInvoices.csv",
                "lines",
                """
                *ContactName={customer} | EmailAddress={email} | POAddressLine1={street} | POAddressLine2
                POAddressLine3 | POAddressLine4 | POCity={city} | PORegion | POPostalCode={postcode}
                POCountry | *InvoiceNumber=INV-{order_id} | Reference | *InvoiceDate={at:%d/%m/%Y}
                *DueDate={due:%d/%m/%Y} | Total={total} | InventoryItemCode={sku} | *Description={product}
                *Quantity={qty} | *UnitAmount={price} | Discount={discounted:;{percent_off}}
                *AccountCode=200 | *TaxType=GST on Income | TaxAmount={tax} | TrackingName1 | TrackingOption1
                TrackingName2 | TrackingOption2 | Currency=AUD | BrandingTheme
                """,
            )
        ],
        discounts=True,
    ),
    # The purchases of an electronics shop that REES46 published, as public loaders quote them. A row is one unit.
    Layout(
        "rees46",
        Text(),
        [
            Table(
                "kz.csv",
                "units",
                """
                event_time={at} UTC | order_id=22943599320545{order_id}
                product_id=1515966223509089{product_id} | category_id=226810542664817090{category_id}
                category_code=grocery.{category} | brand=brand{category_id} | price={price}
                user_id={guest:151591562544199{customer_id};}
                """,
            )
        ],
        guests=True,
        product_keys=("1515966223509089{product_id}",),
    ),
]
