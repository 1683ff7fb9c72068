"""These are the words that names of tables and columns are made of. The file holds data, and no logic."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each English word is followed by its abbreviations and by its equivalents in German, French, Spanish, Italian,
# Portuguese, Dutch, the Nordic languages, Polish, Czech and Russian. Accents do not matter.
EQUIVALENTS = {
    "order": "ord bestellung bestellungen bestell auftrag aufträge commande cde pedido orden ordine ordini "
    "encomenda bestelling bestellingen bestel ordre tilaus zamówienie zamówienia objednávka objednávky "
    "заказ заказа заказы comanda",
    "invoice": "rechnung rechnungen facture factura fattura fatture fatura factuur faktura faktury lasku "
    "счет накладная",
    "receipt": "rcpt beleg belege bon kassenbon kassabon quittung reçu recibo boleta tique scontrino scontrini "
    "ricevuta cupom talão kvitto kvittering kuitti paragon paragonu účtenka účtenky чек чека чеки",
    "transaction": "trans txn tx trx transaktion vorgang transacción transazione transação transactie "
    "transakcja transakcji транзакция транзакции",
    "document": "doc dokument dokumentu documento doklad dokladu документ документа",
    "sale": "verkauf verkäufe vente venta vendita vendite venda verkoop försäljning salg myynti sprzedaż "
    "sprzedaży prodej продажа продажи",
    "basket": "warenkorb panier cesta carrito carrello carrinho koszyk корзина",
    "purchase": "kauf achat compra acquisto aankoop köp zakup покупка покупки",
    "product": "prod produkt produkte produktu produkty produit producto produto prodotto prodotti producten "
    "ware waren vare vara tuote towar towaru zboží товар товара товары продукт номенклатура",
    "article": "artikel artikelen artikkel artículo articolo articoli artigo artykuł",
    "sku": "артикул",
    "variant": "variante variation",
    "customer": "cust kunde kunden kund cliente clienti klant klanten klient klienta asiakas zákazník zákazníka "
    "клиент клиента покупатель",
    "buyer": "käufer acheteur comprador acquirente koper",
    "member": "mitglied membre socio adhérent medlem",
    "household": "hh hshd haushalt foyer hogar",
    "employee": "mitarbeiter employé empleado dipendente funcionário medewerker pracownik сотрудник",
    "cashier": "kassierer bediener caissier cajero cassiere kasjer кассир",
    "seller": "verkäufer vendeur vendedor venditore verkoper sprzedawca продавец",
    "supplier": "lieferant lieferanten fournisseur proveedor fornitore fornecedor leverancier dostawca поставщик",
    "store": "filiale filialen filial filiali laden geschäft geschaeft verkaufsstelle magasin boutique succursale "
    "tienda sucursal sucursale negozio negozi loja winkel filiaal vestiging butik butikk butiker sklep sklepu "
    "sklepy prodejna myymälä pdv магазин магазина",
    "location": "standort standorte",
    "till": "kasse kassen caisse caja cassa caixa kassa kasa kasy pokladna касса кассы",
    "tenant": "mandant mandanten",
    "company": "firma société empresa azienda bedrijf",
    "warehouse": "lager entrepôt almacén magazzino armazém magazijn magazyn склад",
    "number": "num nbr nr nummer numéro núm nro numer číslo номер folio",
    "code": "cd cod código codice kod kód kode koodi код",
    "reference": "ref referenz référence referencia riferimento referentie",
    "id": "identifier identifiant identificador",
    "name": "nom nombre nome naam namn navn nimi nazwa název название наименование bezeichnung désignation "
    "libellé denominación benämning",
    "description": "desc descr beschreibung descripción descrizione descrição omschrijving beskrivning "
    "beskrivelse opis popis описание concepto",
    "title": "titel titre título titolo",
    "line": "zeile ligne línea riga righe linha regel rad linje rivi wiersz строка строки",
    "position": "positionen posición posizione pozycja lp",
    "detail": "détail detalle dettaglio",
    "quantity": "qty qnty menge anzahl quantité qté cantidad cant quantità qtà quantidade qtd qtde aantal antal "
    "antall määrä ilość množství počet количество кол",
    "piece": "pcs stück stk stuk unidades pezzi szt",
    "unit": "einzel einheit unitaire unité unitario unidad unità eenheid styck jednostkowa единицу",
    "price": "preis prix precio prezzo preço prijs pris hinta cena цена pvp pu vk",
    "total": "gesamt totale totaal totalt razem celkem yhteensä итого",
    "amount": "amt betrag summe montant importe monto importo montante bedrag belopp beløb beløp summa kwota "
    "částka сумма стоимость",
    "value": "wert valeur valor valore waarde wartość",
    "revenue": "umsatz omzet ingreso ricavo receita выручка",
    "extended": "ext",
    "net": "netto neto líquido ht excl",
    "gross": "brutto brut br bruto lordo ttc incl",
    "tax": "vat gst steuer mwst ust tva taxe iva impuesto imposta btw moms alv dph ндс",
    "discount": "disc rabatt nachlass remise descuento dto sconto desconto korting rabat alennus sleva скидка",
    "cost": "cogs kosten ek einkauf coût coste costo custo koszt себестоимость",
    "shipping": "versand expédition envío spedizione frete verzend verzending frakt wysyłka",
    "delivery": "liefer lieferung livraison entrega consegna levering leverans dostawa dostawy доставка доставки",
    "return": "retoure retouren retour devolución reso devolução retur zwrot возврат",
    "refund": "erstattung remboursement reembolso rimborso",
    "payment": "zahlung paiement pago pagamento betaling betalning płatność оплата оплаты",
    "date": "dt datum fecha dato päivämäärä pvm дата",
    "time": "zeit uhrzeit heure hora ora tijd tidpunkt aika godzina czas čas время",
    "timestamp": "ts zeitstempel zeitpunkt horodatage",
    "created": "erstellt créé création creado creación creato criado aangemaakt",
    "birth": "geburt naissance nacimiento nascita nascimento geboorte urodzenia рождения",
    "category": "cat kategorie catégorie categoría categorie kategori kategoria категория rayon",
    "group": "gruppe groupe grupo gruppo groep grupp grupa skupina группа",
    "family": "famille familia famiglia",
    "type": "typ tipo тип",
    "brand": "marke marque marca merk marka бренд",
    "status": "statut estado stato статус",
    "currency": "währung devise moneda valuta moeda waluta валюта",
    "address": "addr adresse adress anschrift dirección indirizzo endereço morada adres адрес",
    "street": "straße rue calle rua straat ulica улица",
    "postcode": "zip zipcode postal postalcode plz postleitzahl cep cap postnummer",
    "city": "town stadt ort ville ciudad città cidade plaats stad miasto město город",
    "country": "land pays país paese kraj страна",
    "phone": "telephone tel telefon teléfono telefono telefone telefoon телефон",
    "email": "mail courriel correo epost",
    "firstname": "forename vorname prénom voornaam imię имя",
    "surname": "lastname nachname apellido cognome achternaam nazwisko фамилия",
}

BASKETS = _set(
    "order invoice transaction tid receipt sale basket ticket bill purchase check docket booking prescription"
)
WEAK_BASKETS = _set("session visit trip cart checkout")
ITEM_CODES = _set("sku upc ean gtin barcode plu asin isbn")
ITEMS = ITEM_CODES | _set(
    "item product article stock part good merchandise material variant dish drug medication"
)
CUSTOMERS = _set(
    "customer client household member buyer shopper patron consumer purchaser subscriber patient passenger"
)
PEOPLE = _set("person people individual party contact crm card cardholder holder panel panelist membership")
WEAK_CUSTOMERS = _set("user account loyalty guest partner")
STAFF = _set(
    "employee staff cashier clerk salesperson salesman rep agent waiter server manager operator "
    "supplier vendor seller shipper carrier manufacturer doctor physician"
)
WEAK_STORES = _set("location site")
STORES = WEAK_STORES | _set("store shop branch outlet restaurant")
TILLS = _set("till register terminal")
TENANTS = _set("tenant company organization organisation org merchant business")

KEYS = _set("id key code no number sk fk pk uuid guid reference")
LABELS = _set("name title description label")
LINES = _set("line detail position entry row")
TIMES = _set("date time timestamp datetime at on day")
GROUPINGS = _set(
    "category subcategory department dept type group subgroup class subclass family aisle section genre "
    "level commodity division kind range collection taxonomy"
)
DESCRIPTIONS = _set(
    "demographic demography demo profile attribute property detail information extra extended extension meta "
    "metadata lookup segment segmentation cluster tier hierarchy translation lang"
)
PROPERTIES = _set(
    "brand size color colour unit package pack status currency country weight material url image rating "
    "language feature tax payment price shipping"
)
MONEY = _set("price total subtotal amount value revenue spend turnover sum extended net gross")
NOT_THE_GOODS = _set(
    "tax discount cost freight shipping delivery postage fee margin profit coupon refund refunded return "
    "returned tip gratuity commission tender tendered change balance outstanding due cancelled canceled weight"
)
ADDRESSES = _set("address street apartment apt suite postcode city state province county country region")
PERSONAL = _set(
    "email phone mobile fax firstname surname fullname nickname contact first last middle initial password "
    "username login ssn iban url website homepage photo picture note comment ip lat lon lng latitude longitude "
    "birth dob"
)
# No role uses these, but names.py takes the words of every set here as known, and so reads them in a name.
OTHER_THINGS = _set(
    "status method channel source note comment reason parent original option modifier count quantity piece "
    "year quarter month week weekday hour minute age gender segment rate percent flag billing birth"
)
NOT_THE_SALE = _set(
    "ship shipped shipping due required require delivery delivered deliver return returned refund refunded birth "
    "dob born update updated modified modification deleted cancelled canceled expiry expire expiration commit "
    "limit estimated approved loaded load etl valid end signup registered joined first last since"
)
NOT_PURCHASES = _set(
    "return refund returned cancelled canceled archive backup bak old tmp temp review wishlist quote shipment "
    "target budget forecast"
)

DECORATION = _set(
    "dim fact fct tbl table dataset data master header head stg raw list info all export entity"
)
FILLERS = _set("of the de du des del della di da do la le van за во")
