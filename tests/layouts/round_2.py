"""These are ten of the layouts, drawn at random."""

from tests.layouts.layout import Layout, Table
from tests.layouts.writers import Text, database

LAYOUTS = [
    # The seed files of dbt's Jaffle Shop, as public projects quote them. A row is one unit, and prices are in cents.
    Layout(
        "jaffle_shop",
        Text(),
        [
            Table("raw_items.csv", "units", "id={line_uuid} | order_id={order_uuid} | sku={sku}"),
            Table(
                "raw_orders.csv",
                "orders",
                """
                id={order_uuid} | customer={customer_uuid} | ordered_at={at:%Y-%m-%dT%H:%M:%S}
                store_id={store_uuid} | subtotal={subtotal_cents} | tax_paid={order_tax_cents}
                order_total={total_cents}
                """,
            ),
            Table(
                "raw_products.csv",
                "products",
                """
                sku={sku} | name={product} | type={category} | price={price_cents}
                description=our own {product}
                """,
            ),
            Table(
                "raw_supplies.csv",
                "products",
                "id=SUP-00{category_id} | name={category} wrapper | cost={category_id} | perishable=False | sku={sku}",
            ),
            Table("raw_customers.csv", "customers", "id={customer_uuid} | name={customer}"),
            Table(
                "raw_stores.csv",
                "stores",
                "id={store_uuid} | name={store} | opened_at=2016-09-01T00:00:00 | tax_rate=0.1",
            ),
        ],
        revenue=("net_cents", "net"),
    ),
    # Etsy's download of sold order items, as several public importers quote it. A transaction is a line.
    Layout(
        "etsy",
        Text(),
        [
            Table(
                "EtsySoldOrderItems2025.csv",
                "lines",
                """
                Sale Date={at:%m/%d/%y} | Item Name={product} | Buyer=buyer{customer_id} | Quantity={qty}
                Price={price} | Coupon Code | Coupon Details | Discount Amount=0.00 | Shipping Discount=0.00
                Order Shipping={first:0;{shipping}} | Order Sales Tax=0 | Item Total={gross} | Currency=USD
                Transaction ID=41000{line_id} | Listing ID=1500000{product_id} | Date Paid={at:%m/%d/%y}
                Date Shipped={shipped:%m/%d/%y} | Ship Name={customer} | Ship Address1={street}
                Ship Address2 | Ship City={city} | Ship State=KY | Ship Zipcode={postcode}
                Ship Country=United States | Order ID=33000{order_id} | Variations | Order Type=online
                Listings Type=listing | Payment Type=online_cc | InPerson Discount | InPerson Location
                VAT Paid by Buyer=0 | SKU={sku}
                """,
            )
        ],
        product_keys=("{sku}", "1500000{product_id}"),
    ),
    # eBay's orders report, from the tests of several public importers. An order of several items has a summary row.
    Layout(
        "ebay",
        Text(
            encoding="utf-8-sig",
            above="\n",
            below="\n300 record(s) downloaded,from Feb-03-25 to Mar-19-25\nSeller ID : shop1\n",
        ),
        [
            Table(
                "eBay-OrdersReport.csv",
                "summaries_and_lines",
                """
                Sales Record Number={order_id} | Order Number=24-{order_id}-88735
                Buyer Username=buyer{customer_id} | Buyer Name={customer} | Ship To Country=United States
                Item Number={summary:318508625{product_id};} | Item Title={summary:{product};}
                Custom Label={summary:{sku};} | Quantity={summary:{qty};} | Sold For={summary:${price};}
                Shipping And Handling={part:${shipping};} | Total Price={part:${total_with_shipping};}
                Sale Date={at:%b-%d-%y} | Paid On Date={at:%b-%d-%y} | Ship By Date={shipped:%b-%d-%y}
                """,
            )
        ],
        product_keys=("{sku}", "318508625{product_id}"),
    ),
    # SAP's tables of sales orders, their lines and customers, as public extractors list them.
    Layout(
        "sap",
        Text(),
        [
            Table(
                "VBAP.csv",
                "lines",
                """
                MANDT=100 | VBELN={order_id:010} | POSNR={line_no:05}0 | MATNR={product_id:018}
                ARKTX={product} | MATKL=00{category_id} | PSTYV=TAN | KWMENG={qty}.000 | VRKME=ST
                NETPR={price} | NETWR={net} | WERKS={store_id}000 | ABGRU | ERDAT={at:%Y%m%d}
                """,
            ),
            Table(
                "VBAK.csv",
                "orders",
                """
                MANDT=100 | VBELN={order_id:010} | ERDAT={at:%Y%m%d} | ERZET={at:%H%M%S}
                ERNAM=USER{staff_id} | AUART=TA | VKORG=1000 | VTWEG=10 | SPART=00 | KUNNR={customer_id:010}
                WAERK=EUR | NETWR={subtotal} | VDATU={due:%Y%m%d}
                """,
            ),
            Table(
                "KNA1.csv",
                "customers",
                "KUNNR={customer_id:010} | NAME1={customer} | LAND1={segment:DE;AT;CH} | KTOKD=0001",
            ),
        ],
        product_keys=("{product_id:018}", "{product_id}"),
    ),
    # OpenCart's database, from public dumps. It has no foreign keys, and a guest is customer 0.
    Layout(
        "opencart",
        database,
        [
            Table(
                "oc_order_product",
                "lines",
                """
                order_product_id={line_id} | order_id={order_id} | product_id={product_id} | name={product}
                model={sku} | quantity={qty} | price={price} | total={net} | tax=0.0000 | reward=0
                """,
                key="order_product_id",
            ),
            Table(
                "oc_order",
                "orders",
                """
                order_id={order_id} | store_id=0 | customer_id={guest:{customer_id};0} | customer_group_id=1
                comment | total={total_with_shipping} | order_status_id={cancelled:5;7} | tracking
                date_added={at} | date_modified={shipped}
                """,
                key="order_id",
            ),
            Table(
                "oc_order_status",
                "statuses",
                "order_status_id={cancelled:5;7} | name={cancelled:Complete;Canceled}",
                key="order_status_id",
            ),
            Table(
                "oc_order_history",
                "orders",
                """
                order_history_id=3{order_id} | order_id={order_id} | order_status_id={cancelled:5;7}
                notify=0 | comment | date_added={shipped}
                """,
                key="order_history_id",
            ),
            Table(
                "oc_product",
                "products",
                """
                product_id={product_id} | model={sku} | location | price={price} | weight={grams} | status=1
                viewed={stock} | date_added=2024-01-05 10:00:00
                """,
                key="product_id",
            ),
            Table(
                "oc_product_description",
                "products",
                "product_id={product_id} | name={product} | description",
                key="product_id",
            ),
            Table(
                "oc_customer",
                "customers",
                """
                customer_id={customer_id} | customer_group_id=1 | store_id=0 | language_id=1
                firstname=F{customer_id} | lastname=L{customer_id} | email={email} | status=1
                date_added={joined}
                """,
                key="customer_id",
            ),
        ],
        cancellations=True,
        guests=True,
    ),
    # The DataCo supply chain data, from the tests of public loaders. Sales is before the discount.
    Layout(
        "dataco",
        Text(encoding="latin-1"),
        [
            Table(
                "DataCoSupplyChainDataset.csv",
                "lines",
                """
                Type={way:DEBIT;TRANSFER;CASH} | Days for shipping (real)={way:3;5;2}
                Days for shipment (scheduled)=4 | Benefit per order={profit} | Sales per customer={net}
                Delivery Status={cancelled:Shipping on time;Shipping canceled}
                Late_delivery_risk={way:0;1;0} | Category Id={category_id} | Category Name={category}
                Customer City={city} | Customer Country=EE. UU. | Customer Email=XXXXXXXXX
                Customer Fname=F{customer_id} | Customer Id={customer_id} | Customer Lname=L{customer_id}
                Customer Password=XXXXXXXXX | Customer Segment={segment:Consumer;Corporate;Home Office}
                Customer State=KY | Customer Street={street} | Customer Zipcode={postcode} | Department Id=2
                Department Name=Grocery | Latitude=38.2{store_id} | Longitude=-85.7{store_id} | Market=LATAM
                Order City={city} | Order Country=México | Order Customer Id={customer_id}
                order date (DateOrders)={us_day} {at:%H:%M} | Order Id={order_id}
                Order Item Cardprod Id={product_id} | Order Item Discount={discount}
                Order Item Discount Rate={share_off} | Order Item Id={line_id}
                Order Item Product Price={price} | Order Item Profit Ratio=0.29 | Order Item Quantity={qty}
                Sales={gross} | Order Item Total={net} | Order Profit Per Order={profit}
                Order Region=Central America | Order State=Jalisco
                Order Status={cancelled:COMPLETE;CANCELED} | Order Zipcode | Product Card Id={product_id}
                Product Category Id={category_id} | Product Description | Product Image=images/{slug}
                Product Name={product} | Product Price={price} | Product Status=0
                shipping date (DateOrders)={us_shipped} {shipped:%H:%M}
                Shipping Mode={way:Standard Class;Second Class;First Class}
                """,
            )
        ],
        cancellations=True,
        discounts=True,
    ),
    # DSFinV-K, the export of German tills for the tax office, as public exporters write it. STK_BR is the unit price.
    Layout(
        "dsfinv_k",
        Text(delimiter=";", decimal_mark=","),
        [
            Table(
                "lines.csv",
                "lines",
                """
                Z_KASSE_ID=KASSE-{store_id} | Z_ERSTELLUNG={at:%Y-%m-%d}T23:00:00 | Z_NR={at:%j}
                BON_ID={order_id} | POS_ZEILE={line_no} | GUTSCHEIN_NR | ARTIKELTEXT={product} | GV_TYP=Umsatz
                GV_NAME | INHAUS={way:1;0;0} | P_STORNO=0 | AGENTUR_ID=0 | ART_NR={product_id} | GTIN
                WARENGR_ID={category_id} | WARENGR={category} | MENGE={qty},000 | FAKTOR=1,000 | EINHEIT=Stück
                STK_BR={price}
                """,
            ),
            Table(
                "transactions.csv",
                "orders",
                """
                Z_KASSE_ID=KASSE-{store_id} | Z_ERSTELLUNG={at:%Y-%m-%d}T23:00:00 | Z_NR={at:%j}
                BON_ID={order_id} | BON_NR={number_in_day_and_store}
                BON_TYP={cancelled:Beleg;AVBelegabbruch} | BON_NAME | BON_STORNO=0
                BON_START={at:%Y-%m-%dT%H:%M:%S} | BON_ENDE={at:%Y-%m-%dT%H:%M:%S} | BEDIENER_ID={staff_id}
                BEDIENER_NAME=Bediener {staff_id} | UMS_BRUTTO={subtotal}
                """,
            ),
        ],
        cancellations=True,
        customers=False,
    ),
    # The AdventureWorksLT sample database, as public code lists its SalesLT schema.
    Layout(
        "adventure_works_lt",
        database,
        [
            Table(
                "SalesOrderDetail",
                "lines",
                """
                SalesOrderID={order_id} | SalesOrderDetailID={line_id} | OrderQty={qty}
                ProductID={product_id} | UnitPrice={price} | UnitPriceDiscount={share_off} | LineTotal={net}
                rowguid={line_uuid} | ModifiedDate={shipped}
                """,
                key="SalesOrderID, SalesOrderDetailID",
                links={"SalesOrderID": "SalesOrderHeader", "ProductID": "Product"},
            ),
            Table(
                "SalesOrderHeader",
                "orders",
                """
                SalesOrderID={order_id} | RevisionNumber=2 | OrderDate={at} | DueDate={due}
                ShipDate={shipped} | Status=5 | OnlineOrderFlag={way:0;0;1} | SalesOrderNumber=SO{order_id}
                PurchaseOrderNumber=PO77{order_id} | AccountNumber=10-4020-00{customer_id}
                CustomerID={customer_id} | ShipMethod=CARGO | SubTotal={subtotal} | TaxAmt={order_tax}
                Freight=0.00 | TotalDue={total} | Comment | rowguid={order_uuid} | ModifiedDate={shipped}
                """,
                key="SalesOrderID",
                links={"CustomerID": "Customer"},
            ),
            Table(
                "Product",
                "products",
                """
                ProductID={product_id} | Name={product} | ProductNumber={sku} | Color | StandardCost={cost}
                ListPrice={price} | Weight={grams} | ProductCategoryID={category_id}
                SellStartDate=2023-06-01 00:00:00 | SellEndDate | DiscontinuedDate | rowguid={product_uuid}
                """,
                key="ProductID",
                links={"ProductCategoryID": "ProductCategory"},
            ),
            Table(
                "ProductCategory",
                "categories",
                "ProductCategoryID={category_id} | ParentProductCategoryID | Name={category}",
                key="ProductCategoryID",
            ),
            Table(
                "Customer",
                "customers",
                """
                CustomerID={customer_id} | NameStyle=0 | FirstName=F{customer_id} | LastName=L{customer_id}
                CompanyName={customer} | SalesPerson={segment:rep1;rep2;rep3} | EmailAddress={email}
                rowguid={customer_uuid} | ModifiedDate={joined}
                """,
                key="CustomerID",
            ),
        ],
        discounts=True,
    ),
    # Loyverse's receipts by item, as several public importers quote it.
    Layout(
        "loyverse",
        Text(encoding="utf-8-sig"),
        [
            Table(
                "receipts-by-item.csv",
                "lines",
                """
                Date={at:%d/%m/%Y %H:%M} | Receipt number={store_id}-{order_id} | Receipt type=Sale
                Category={category} | SKU=10{product_id} | Item={product} | Variant | Modifiers applied
                Quantity={qty}.000 | Gross sales={gross} | Discounts={discount} | Net sales={net}
                Cost of goods={line_cost} | Gross profit={profit} | Taxes=0.00
                Dining option={way:Dine in;Takeout;Takeout} | POS=POS {store_id} | Store={store}
                Cashier name=Cashier {staff_id} | Customer name={guest:{customer};}
                Customer contacts={guest:{email};} | Comment | Status={cancelled:Closed;Cancelled}
                """,
            )
        ],
        cancellations=True,
        discounts=True,
        guests=True,
        product_keys=("10{product_id}",),
    ),
    # Kaggle's "French bakery daily sales", as several public projects quote its first rows.
    Layout(
        "french_bakery",
        Text(decimal_mark=","),
        [
            Table(
                "Bakery sales.csv",
                "lines",
                """
                ''={line_index} | date={at:%Y-%m-%d} | time={at:%H:%M} | ticket_number=1{order_id}.0
                article={product} | Quantity={qty}.0 | unit_price={price} €
                """,
            )
        ],
        customers=False,
    ),
]
