"""These are ten of the layouts, drawn at random."""

from tests.layouts.layout import Layout, Table
from tests.layouts.writers import Text, database

LAYOUTS = [
    # ERPNext's invoices, from the schemas in public apps. Every table's key is called name.
    Layout(
        "erpnext",
        database,
        [
            Table(
                "tabSales Invoice Item",
                "lines",
                """
                name={line_uuid.hex:.10} | parent=SINV-2025-{order_id} | parenttype=Sales Invoice
                parentfield=items | idx={line_no} | item_code={sku} | item_name={product}
                item_group={category} | description={product} | qty={qty}.0 | stock_qty={qty}.0 | uom=Nos
                price_list_rate={price} | rate={net_price} | amount={net} | base_net_amount={net}
                warehouse={store} | cost_center=Main | income_account=Sales
                """,
                key="name",
            ),
            Table(
                "tabSales Invoice",
                "orders",
                """
                name=SINV-2025-{order_id} | docstatus={cancelled:1;2} | company=Shop
                customer=CUST-{customer_id} | posting_date={at:%Y-%m-%d} | due_date={due:%Y-%m-%d}
                currency=USD | is_return=0 | status={cancelled:Paid;Cancelled} | grand_total={total}
                outstanding_amount=0.00
                """,
                key="name",
            ),
        ],
        cancellations=True,
        discounts=True,
    ),
    # The pizza sales teaching data, as public SQL exercises load it. Only the product has a price.
    Layout(
        "pizza_sales",
        Text(),
        [
            Table(
                "order_details.csv",
                "lines",
                """
                order_details_id={line_id} | order_id={order_id} | pizza_id={slug}_m | quantity={qty}
                """,
            ),
            Table("orders.csv", "orders", "order_id={order_id} | date={at:%Y-%m-%d} | time={at:%H:%M:%S}"),
            Table(
                "pizzas.csv", "products", "pizza_id={slug}_m | pizza_type_id={slug} | size=M | price={price}"
            ),
            Table(
                "pizza_types.csv",
                "products",
                """
                pizza_type_id={slug} | name={product} | category={category}
                ingredients={product}, Garlic, Basil
                """,
            ),
        ],
        customers=False,
        product_keys=("{slug}_m", "{slug}"),
    ),
    # The TPC-H benchmark's tables, as public loaders list them. The extended price is before the discount, a share.
    Layout(
        "tpc_h",
        Text(delimiter="|"),
        [
            Table(
                "lineitem.csv",
                "lines",
                """
                l_orderkey={order_id} | l_partkey={product_id} | l_suppkey={category_id}
                l_linenumber={line_no} | l_quantity={qty}.00 | l_extendedprice={gross}
                l_discount={share_off} | l_tax=0.10 | l_returnflag=N | l_linestatus=F
                l_shipdate={shipped:%Y-%m-%d} | l_commitdate={due:%Y-%m-%d} | l_receiptdate={due:%Y-%m-%d}
                l_shipinstruct=NONE | l_shipmode={way:AIR;TRUCK;RAIL} | l_comment
                """,
            ),
            Table(
                "orders.csv",
                "orders",
                """
                o_orderkey={order_id} | o_custkey={customer_id} | o_orderstatus=F | o_totalprice={total}
                o_orderdate={at:%Y-%m-%d} | o_orderpriority={way:1-URGENT;2-HIGH;5-LOW}
                o_clerk=Clerk#{staff_id:09} | o_shippriority=0 | o_comment
                """,
            ),
            Table(
                "part.csv",
                "products",
                """
                p_partkey={product_id} | p_name={product} | p_mfgr=Manufacturer#1
                p_brand=Brand#1{category_id} | p_type={category} | p_size={category_id} | p_container=SM BOX
                p_retailprice={price} | p_comment
                """,
            ),
            Table(
                "customer.csv",
                "customers",
                """
                c_custkey={customer_id} | c_name=Customer#{customer_id:09} | c_address={street}
                c_nationkey={segment:3;7;24} | c_phone=555-{customer_id} | c_acctbal={age}.50
                c_mktsegment={segment:BUILDING;MACHINERY;HOUSEHOLD} | c_comment
                """,
            ),
        ],
        discounts=True,
    ),
    # Tiendanube's export of sales, from the tests of public importers. The order's cells are on its first line only.
    Layout(
        "tiendanube",
        Text(delimiter=";", decimal_mark=",", encoding="latin-1"),
        [
            Table(
                "ventas.csv",
                "lines",
                """
                Número de orden={order_id} | Email={email} | Fecha={first:;{at:%d/%m/%Y %H:%M:%S}}
                Estado de la orden={first:;{cancelled:Abierta;Cancelada}}
                Estado del pago={first:;{cancelled:Recibido;Pendiente}}
                Estado del envío={first:;{cancelled:Enviado;No está empaquetado}} | Moneda={first:;ARS}
                Subtotal de productos={first:;{subtotal}} | Descuento={first:;0,00}
                Costo de envío={first:;{shipping}} | Total={first:;{total_with_shipping}}
                Nombre del comprador={first:;{customer}} | DNI / CUIT | Teléfono
                Nombre para el envío={first:;{customer}} | Teléfono para el envío
                Dirección={first:;{street}} | Número | Piso | Localidad | Ciudad={first:;{city}}
                Código postal={first:;{postcode}} | Provincia o estado | País={first:;Argentina}
                Medio de envío={first:;Correo} | Medio de pago={first:;MP} | Cupón de descuento
                Notas del comprador | Notas del vendedor | Fecha de pago | Fecha de envío
                Nombre del producto={product} | Precio del producto={price} | Cantidad del producto={qty}
                SKU={sku} | Canal={first:;Web} | Código de tracking del envío
                Identificador de la transacción en el medio de pago={first:;{payment_uuid}}
                Identificador de la orden={first:;16000{order_id}} | Producto Físico=Sí
                Persona que registró la venta | Sucursal de venta | Vendedor | Fecha y hora de cancelación
                Motivo de cancelación
                """,
            )
        ],
        cancellations=True,
    ),
    # The database of Open Source Point of Sale, from public dumps.
    Layout(
        "ospos",
        database,
        [
            Table(
                "ospos_sales_items",
                "lines",
                """
                sale_id={order_id} | item_id={product_id} | description | serialnumber | line={line_no}
                quantity_purchased={qty}.000 | item_cost_price={cost} | item_unit_price={price}
                discount_percent={percent_off}.00 | item_location=1 | print_option=0
                """,
                key="sale_id, item_id, line",
                links={"sale_id": "ospos_sales", "item_id": "ospos_items"},
            ),
            Table(
                "ospos_sales",
                "orders",
                """
                sale_time={at} | customer_id={guest:{customer_id};} | employee_id={staff_id} | comment
                invoice_number | quote_number | sale_id={order_id} | sale_status=0 | dinner_table_id
                """,
                key="sale_id",
            ),
            Table(
                "ospos_items",
                "products",
                """
                name={product} | category={category} | supplier_id | item_number={sku} | description
                cost_price={cost} | unit_price={price} | reorder_level=0 | item_id={product_id} | deleted=0
                """,
                key="item_id",
            ),
        ],
        discounts=True,
        guests=True,
    ),
    # Kaggle's olistbr/brazilian-ecommerce, as public loaders list it. A row is one unit, and customer_id is new with
    # each order.
    Layout(
        "olist",
        Text(),
        [
            Table(
                "olist_order_items_dataset.csv",
                "units",
                """
                order_id={order_uuid.hex} | order_item_id={line_no} | product_id={product_uuid.hex}
                seller_id={store_uuid.hex} | shipping_limit_date={shipped} | price={price}
                freight_value={freight}
                """,
            ),
            Table(
                "olist_orders_dataset.csv",
                "orders",
                """
                order_id={order_uuid.hex} | customer_id={payment_uuid.hex}
                order_status={cancelled:delivered;canceled} | order_purchase_timestamp={at}
                order_approved_at={at} | order_delivered_carrier_date={cancelled:{shipped};}
                order_delivered_customer_date={cancelled:{due};}
                order_estimated_delivery_date={due:%Y-%m-%d} 00:00:00
                """,
            ),
            Table(
                "olist_customers_dataset.csv",
                "orders",
                """
                customer_id={payment_uuid.hex} | customer_unique_id={customer_uuid.hex}
                customer_zip_code_prefix={postcode} | customer_city={city} | customer_state={segment:SP;RJ;MG}
                """,
            ),
            Table(
                "olist_order_payments_dataset.csv",
                "orders",
                """
                order_id={order_uuid.hex} | payment_sequential=1
                payment_type={way:credit_card;boleto;voucher} | payment_installments=1
                payment_value={total_with_freight}
                """,
            ),
            Table(
                "olist_products_dataset.csv",
                "products",
                """
                product_id={product_uuid.hex} | product_category_name={category} | product_name_lenght=40
                product_description_lenght={stock} | product_photos_qty=1 | product_weight_g={grams}
                product_length_cm=16 | product_height_cm=10 | product_width_cm=14
                """,
            ),
        ],
        cancellations=True,
        product_keys=("{product_uuid.hex}",),
    ),
    # Kaggle's instacart-market-basket-analysis, as public notebooks list it. order_number counts a user's orders.
    Layout(
        "instacart",
        Text(),
        [
            Table(
                "order_products__prior.csv",
                "lines",
                """
                order_id={order_id} | product_id={product_id} | add_to_cart_order={line_no}
                reordered={way:0;1;1}
                """,
            ),
            Table(
                "orders.csv",
                "orders",
                """
                order_id={order_id} | user_id={customer_id} | eval_set=prior
                order_number={number_for_customer} | order_dow={at:%w} | order_hour_of_day={at:%H}
                days_since_prior_order={way:7.0;14.0;30.0}
                """,
            ),
            Table(
                "products.csv",
                "products",
                """
                product_id={product_id} | product_name={product} | aisle_id={category_id}
                department_id={category_id}
                """,
            ),
            Table("aisles.csv", "categories", "aisle_id={category_id} | aisle={category} aisle"),
            Table("departments.csv", "categories", "department_id={category_id} | department={category}"),
        ],
        revenue=(),
    ),
    # The Chinook sample database, from public copies of its schema.
    Layout(
        "chinook",
        database,
        [
            Table(
                "InvoiceLine",
                "lines",
                """
                InvoiceLineId={line_id} | InvoiceId={order_id} | TrackId={product_id} | UnitPrice={price}
                Quantity={qty}
                """,
                key="InvoiceLineId",
                links={"InvoiceId": "Invoice", "TrackId": "Track"},
            ),
            Table(
                "Invoice",
                "orders",
                """
                InvoiceId={order_id} | CustomerId={customer_id} | InvoiceDate={at:%Y-%m-%d} 00:00:00
                BillingAddress={street} | BillingCity={city} | BillingState | BillingCountry=Canada
                BillingPostalCode={postcode} | Total={subtotal}
                """,
                key="InvoiceId",
                links={"CustomerId": "Customer"},
            ),
            Table(
                "Customer",
                "customers",
                """
                CustomerId={customer_id} | FirstName=F{customer_id} | LastName=L{customer_id} | Company
                Address={street} | City={city} | Country=Canada | PostalCode={postcode} | Email={email}
                SupportRepId={segment:3;4;5}
                """,
                key="CustomerId",
            ),
            Table(
                "Track",
                "products",
                """
                TrackId={product_id} | Name={product} | MediaTypeId=1 | GenreId={category_id} | Composer
                Milliseconds={grams}00 | Bytes={stock}000 | UnitPrice={price}
                """,
                key="TrackId",
                links={"GenreId": "Genre"},
            ),
            Table("Genre", "categories", "GenreId={category_id} | Name={category}", key="GenreId"),
            Table(
                "Playlist",
                "categories",
                "PlaylistId={category_id} | Name=Best of {category}",
                key="PlaylistId",
            ),
            Table(
                "PlaylistTrack",
                "products",
                "PlaylistId={category_id} | TrackId={product_id}",
                key="PlaylistId, TrackId",
                links={"PlaylistId": "Playlist", "TrackId": "Track"},
            ),
        ],
    ),
    # The database of the Openbravo POS family of tills, from public schemas. A ticket shares its receipt's key, and only
    # the receipt has the time.
    Layout(
        "openbravo_pos",
        database,
        [
            Table(
                "ticketlines",
                "lines",
                """
                ticket={order_uuid} | line={line_no} | product={product_uuid} | attributesetinstance_id
                units={qty}.0 | price={price} | taxid=001 | attributes
                """,
                key="ticket, line",
                links={"ticket": "tickets", "product": "products"},
            ),
            Table(
                "tickets",
                "orders",
                """
                id={order_uuid} | tickettype=0 | ticketid={order_id} | person=p{staff_id}
                customer={guest:{customer_uuid};} | status=0
                """,
                key="id",
                links={"id": "receipts"},
            ),
            Table(
                "receipts",
                "orders",
                "id={order_uuid} | money={store_uuid} | datenew={at} | attributes | person",
                key="id",
            ),
            Table(
                "payments",
                "orders",
                """
                id={payment_uuid} | receipt={order_uuid} | payment={way:cash;magcard;magcard} | total={total}
                """,
                key="id",
                links={"receipt": "receipts"},
            ),
            Table(
                "products",
                "products",
                """
                id={product_uuid} | reference={sku} | name={product} | pricesell={price}
                category=00{category_id}
                """,
                key="id",
                links={"category": "categories"},
            ),
            Table("categories", "categories", "id=00{category_id} | name={category} | parentid", key="id"),
        ],
        guests=True,
        product_keys=("{product_uuid}", "{sku}"),
    ),
    # The sales receipts of a coffee chain's teaching data, as public course work loads them. Here transaction_id starts
    # again with each day and outlet, and a guest is customer 0.
    Layout(
        "coffee_chain",
        Text(),
        [
            Table(
                "sales_receipts.csv",
                "lines",
                """
                transaction_id={number_in_day_and_store} | transaction_date={at:%Y-%m-%d}
                transaction_time={at:%H:%M:%S} | sales_outlet_id={store_id} | staff_id={staff_id}
                customer_id={guest:{customer_id};0} | instore_yn={way:Y;N;Y} | order=1
                line_item_id={line_no} | product_id={product_id} | quantity={qty} | line_item_amount={net}
                unit_price={price} | promo_item_yn=N
                """,
            )
        ],
        guests=True,
    ),
]
