"""These are ten of the layouts, drawn at random."""

from tests.layouts.layout import Layout, Table
from tests.layouts.writers import Text, database

LAYOUTS = [
    # Kaggle's e-commerce orders from Pakistan, from the tests of a public cleaning script. item_id is the line, and
    # increment_id the order.
    Layout(
        "pakistan_ecommerce",
        Text(),
        [
            Table(
                "orders.csv",
                "lines",
                """
                item_id={line_id} | status={cancelled:complete;canceled} | created_at={us_day} | sku={product}
                price={price} | qty_ordered={qty} | grand_total={subtotal} | increment_id=1001{order_id}
                category_name_1={category} | sales_commission_code=\\N | discount_amount=0
                payment_method={way:cod;cod;Easypay} | Working Date={us_day} | BI Status={cancelled:Net;Gross}
                ' MV '={gross} | Year={at.year} | Month={at.month}
                Customer Since={joined.year}-{joined.month} | M-Y={at.month}-{at.year} | FY=FY25
                Customer ID={customer_id} | '' | '' | '' | '' | ''
                """,
            )
        ],
        cancellations=True,
    ),
    # Square's item sales detail report, as the tests of several public importers quote it.
    Layout(
        "square",
        Text(),
        [
            Table(
                "items.csv",
                "lines",
                """
                Date={at:%Y-%m-%d} | Time={at:%H:%M:%S} | Time Zone=Eastern Time (US & Canada)
                Category={category} | Item={product} | Qty={qty} | Price Point Name=Regular | SKU={sku}
                Modifiers Applied | Gross Sales=${gross} | Discounts={discounted:;-}${discount}
                Net Sales=${net} | Tax=${tax} | Transaction ID={order_uuid.hex}
                Payment ID={payment_uuid.hex} | Device Name=Till {store_id} | Notes | Details
                Event Type=Payment | Location={store} | Dining Option={way:For Here;To Go;To Go}
                Customer ID={guest:{customer_uuid.hex};} | Customer Name={guest:{customer};}
                Customer Reference ID | Unit=ea | Count={qty} | Itemization Type=Physical Item
                """,
            )
        ],
        discounts=True,
        guests=True,
    ),
    # dunnhumby's supermarket transactions, from the tests of a public loader that copies the real header.
    Layout(
        "dunnhumby",
        Text(),
        [
            Table(
                "transactions_202506.csv",
                "lines",
                """
                SHOP_WEEK={at:%Y%W} | SHOP_DATE={at:%Y%m%d} | SHOP_WEEKDAY={at:%u} | SHOP_HOUR={at.hour}
                QUANTITY={qty} | SPEND={net} | PROD_CODE=PRD0900{product_id}
                PROD_CODE_10=CL0020{category_id} | PROD_CODE_20=DEP0006{category_id}
                PROD_CODE_30=G0002{category_id} | PROD_CODE_40=D00005
                CUST_CODE={guest:CUST000030{customer_id};} | seg_1={guest:{segment:CT;AZ;BG};}
                seg_2={guest:{segment:CZ;DI;BU};} | BASKET_ID=9941003003{order_id} | BASKET_SIZE={way:S;M;L}
                BASKET_PRICE_SENSITIVITY={segment:LA;MM;UM} | BASKET_TYPE={way:Small Shop;Top Up;Full Shop}
                BASKET_DOMINANT_MISSION={way:Fresh;Mixed;Grocery} | STORE_CODE=STORE0000{store_id}
                STORE_FORMAT=LS | STORE_REGION=E0{store_id}
                """,
            )
        ],
        guests=True,
        product_keys=("PRD0900{product_id}",),
    ),
    # The teaching data of a global electronics retailer, from the tests of a public loader. Whatever an order was paid
    # in, the only prices are in dollars.
    Layout(
        "global_electronics",
        Text(),
        [
            Table(
                "Sales.csv",
                "lines",
                """
                Order Number={order_id} | Line Item={line_no} | Order Date={us_day}
                Delivery Date={way:;;{us_shipped}} | CustomerKey={customer_id} | StoreKey={store_id}
                ProductKey={product_id} | Quantity={qty} | Currency Code={segment:USD;EUR;CAD}
                """,
            ),
            Table(
                "Products.csv",
                "products",
                """
                ProductKey={product_id} | Product Name={product} | Brand=Brand {category_id} | Color=White
                Unit Cost USD=${cost} | Unit Price USD=${price} | SubcategoryKey=0{category_id}01
                Subcategory=Fine {category} | CategoryKey=0{category_id} | Category={category}
                """,
            ),
            Table(
                "Stores.csv",
                "stores",
                """
                StoreKey={store_id} | Country=United States | State={store} | Square Meters={store_id}50
                Open Date=1/1/2020
                """,
            ),
        ],
    ),
    # TikTok Shop's export of orders, from the tests of public importers. A row of explanations follows the header.
    Layout(
        "tiktok_shop",
        Text(
            encoding="utf-8-sig",
            under_header="Platform unique order ID.,The current status of the order." + "," * 23 + "\n",
        ),
        [
            Table(
                "All orders.csv",
                "lines",
                """
                Order ID=5846972602259{order_id} | Order Status={cancelled:Completed;Canceled}
                Order Substatus={cancelled:Completed;Canceled} | Cancelation/Return Type={cancelled:;Cancel}
                SKU ID=1735474415948891{product_id} | Seller SKU={sku} | Product Name={product}
                Variation=Default | Quantity={qty} | Sku Quantity of return={cancelled:0;{qty}}
                SKU Unit Original Price={price} | SKU Subtotal Before Discount={gross}
                SKU Platform Discount=0 | SKU Seller Discount={discount} | SKU Subtotal After Discount={net}
                Shipping Fee After Discount={shipping} | Order Amount={total_with_shipping}
                Order Refund Amount={cancelled:;{total_with_shipping}}
                Created Time={at:%m/%d/%Y %I:%M:%S %p} | Paid Time={at:%m/%d/%Y %I:%M:%S %p}
                Tracking ID={cancelled:TR{order_id};} | Buyer Username=buyer{customer_id}
                Recipient={customer} | Country=United States | Payment Method={way:Card;PayPal;Card}
                """,
            )
        ],
        cancellations=True,
        discounts=True,
        product_keys=("{sku}", "1735474415948891{product_id}"),
    ),
    # PrestaShop's database, from public dumps.
    Layout(
        "prestashop",
        database,
        [
            Table(
                "ps_order_detail",
                "lines",
                """
                id_order_detail={line_id} | id_order={order_id} | id_warehouse=0 | id_shop=1
                product_id={product_id} | product_attribute_id=0 | product_name={product}
                product_quantity={qty} | product_quantity_in_stock={qty} | product_quantity_refunded=0
                product_quantity_return=0 | product_price={price} | reduction_percent={percent_off}.00
                reduction_amount=0.00 | product_reference={sku} | total_price_tax_incl={net_with_tax}
                total_price_tax_excl={net} | unit_price_tax_excl={net_price}
                """,
                key="id_order_detail",
            ),
            Table(
                "ps_orders",
                "orders",
                """
                id_order={order_id} | reference=R{order_uuid.hex:.8} | id_customer={customer_id}
                id_cart=2{order_id} | current_state={way:2;4;5} | total_paid={total}
                total_paid_tax_incl={total} | total_paid_tax_excl={subtotal} | total_products={subtotal}
                total_products_wt={total} | invoice_number=1{order_id} | invoice_date={at}
                delivery_date={shipped} | valid=1 | date_add={at} | date_upd={shipped}
                """,
                key="id_order",
            ),
            Table(
                "ps_customer",
                "customers",
                """
                id_customer={customer_id} | company | firstname=F{customer_id} | lastname=L{customer_id}
                email={email} | active=1 | date_add={joined} | date_upd={joined}
                """,
                key="id_customer",
            ),
        ],
        discounts=True,
        revenue=("net", "net_with_tax"),
    ),
    # Ozon's report of shipments, with the columns that the tests of three public importers name. Prices are per unit.
    Layout(
        "ozon",
        Text(delimiter=";", decimal_mark=",", encoding="utf-8-sig"),
        [
            Table(
                "postings.csv",
                "lines",
                """
                Номер заказа=444{order_id}-0001 | Номер отправления=444{order_id}-0001-1
                Принят в обработку={at} | Дата отгрузки={cancelled:{shipped};}
                Статус={cancelled:Доставлен;Отменён} | Дата доставки={cancelled:{due};}
                Дата отмены={cancelled:;{shipped}} | Название товара={product} | SKU=1800200{product_id}
                Артикул={sku} | Предельная цена={price} | Оплачено покупателем={price} | Количество={qty}
                Стоимость доставки={shipping} | Кластер доставки={city}
                """,
            )
        ],
        cancellations=True,
        customers=False,
        product_keys=("{sku}", "1800200{product_id}"),
    ),
    # The Spanish teaching database "jardineria", from public copies of its script.
    Layout(
        "jardineria",
        database,
        [
            Table(
                "detalle_pedido",
                "lines",
                """
                codigo_pedido={order_id} | codigo_producto={sku} | cantidad={qty} | precio_unidad={price}
                numero_linea={line_no}
                """,
                key="codigo_pedido, codigo_producto",
                links={"codigo_pedido": "pedido", "codigo_producto": "producto"},
            ),
            Table(
                "pedido",
                "orders",
                """
                codigo_pedido={order_id} | fecha_pedido={at:%Y-%m-%d} | fecha_esperada={due:%Y-%m-%d}
                fecha_entrega={cancelled:{shipped:%Y-%m-%d};} | estado={cancelled:Entregado;Rechazado}
                comentarios | codigo_cliente={customer_id}
                """,
                key="codigo_pedido",
                links={"codigo_cliente": "cliente"},
            ),
            Table(
                "producto",
                "products",
                """
                codigo_producto={sku} | nombre={product} | dimensiones | proveedor=Proveedor {category_id}
                descripcion | cantidad_en_stock={stock} | precio_venta={price} | precio_proveedor={cost}
                """,
                key="codigo_producto",
            ),
            Table(
                "cliente",
                "customers",
                """
                id_cliente={customer_id} | nombre_cliente={customer} | telefono=555{customer_id}
                linea_direccion1={street} | linea_direccion2 | ciudad={city} | region | pais=España
                codigo_postal={postcode} | limite_credito={segment:3000;6000;12000}
                """,
                key="id_cliente",
            ),
        ],
        cancellations=True,
    ),
    # The BikeStores sample database, from public copies of its schema. item_id numbers an order's lines, and the
    # discount is a share.
    Layout(
        "bikestores",
        database,
        [
            Table(
                "order_items",
                "lines",
                """
                order_id={order_id} | item_id={line_no} | product_id={product_id} | quantity={qty}
                list_price={price} | discount={share_off}
                """,
                key="order_id, item_id",
                links={"order_id": "orders", "product_id": "products"},
            ),
            Table(
                "orders",
                "orders",
                """
                order_id={order_id} | customer_id={customer_id} | order_status=4 | order_date={at:%Y-%m-%d}
                required_date={due:%Y-%m-%d} | shipped_date={shipped:%Y-%m-%d} | store_id={store_id}
                staff_id={staff_id}
                """,
                key="order_id",
                links={"customer_id": "customers", "store_id": "stores"},
            ),
            Table(
                "products",
                "products",
                """
                product_id={product_id} | product_name={product} | brand_id=1 | category_id={category_id}
                model_year=2024 | list_price={price}
                """,
                key="product_id",
                links={"category_id": "categories"},
            ),
            Table(
                "categories",
                "categories",
                "category_id={category_id} | category_name={category}",
                key="category_id",
            ),
            Table(
                "customers",
                "customers",
                """
                customer_id={customer_id} | first_name=F{customer_id} | last_name=L{customer_id}
                email={email} | street={street} | city={city} | zip_code={postcode}
                """,
                key="customer_id",
            ),
            Table("stores", "stores", "store_id={store_id} | store_name={store}", key="store_id"),
            Table(
                "stocks",
                "products",
                "store_id=1 | product_id={product_id} | quantity={stock}",
                key="store_id, product_id",
                links={"store_id": "stores", "product_id": "products"},
            ),
        ],
        discounts=True,
    ),
    # H&M's fashion purchases, as public notebooks quote them. A row is one unit, and there is no order key.
    Layout(
        "h_and_m",
        Text(),
        [
            Table(
                "transactions_train.csv",
                "units",
                """
                t_dat={at:%Y-%m-%d} | customer_id={customer_uuid.hex} | article_id=0663713{product_id}
                price={price} | sales_channel_id={way:1;2;2}
                """,
            )
        ],
        product_keys=("0663713{product_id}",),
    ),
]
