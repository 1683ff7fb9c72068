// The lists of products and segments, and the page of each.
function catalogueNote() {
  if (products.length === data.catalogue) return false;
  const measure = data.has_money ? "sales" : "baskets";
  return `The ${whole(products.length)} products with the most ${measure} have pages, of ${whole(data.catalogue)}.`;
}

function productsPage(state) {
  const columns = [
    { name: "Product", value: (product) => product.name, shown: productLink },
    { name: "Key", value: (product) => product.key },
    { name: "Baskets", value: (product) => product.count, shown: whole },
    products.some((product) => product.customers) && { name: "Customers", value: (product) => product.customers, shown: whole },
    data.has_money && { name: "Sales", value: (product) => product.revenue, shown: money },
  ];
  const searched = (product) => `${product.name} ${product.key}`;
  return [
    heading("Products", "All products"),
    catalogueNote() && quiet(catalogueNote()),
    dataTable({ name: "products", rows: products, columns: columns.filter(Boolean), searched, state }),
  ];
}

function overTime(product) {
  const shares = product.by_period.map((count, period) => count / Math.max(data.baskets_by_period[period], 1));
  const most = Math.max(...shares) || 1;
  const texts = shares.map((share, period) => `${data.periods[period]}: ${counted(product.by_period[period], "basket")}, ${percent(share)}`);
  const bars = shares.map((share, period) => element("i", { title: texts[period], style: `height: ${(100 * share) / most}%` }));
  return element(
    "figure",
    { class: "over-time" },
    element("div", { role: "img", "aria-label": texts.join(". ") }, bars),
    element("p", { class: "quiet ends" }, element("span", {}, data.periods[0]), element("span", {}, data.periods.at(-1))),
    element("figcaption", { class: "quiet" }, `Its share of each ${data.unit}'s baskets. The highest is ${percent(Math.max(...shares))}.`),
  );
}

function productPage(product) {
  const topics = Object.entries(data.topics).map(([topic, title]) => {
    const lines = product.facts
      .filter(([own]) => own === topic)
      .map(([, pieces, others, place]) => {
        const parts = withLinks(pieces.join(product.name), [product.name, ...others]).map((part) => (part.textContent === product.name ? product.name : part));
        return element("li", {}, parts, " ", place !== null && findingLink(rules[place]));
      });
    const chart = topic === "sales" && data.periods.length > 1 && overTime(product);
    return lines.length > 0 && [element("h2", {}, title), element("ul", { class: "plain" }, lines), chart];
  });
  const hasFindings = product.facts.some(([topic]) => topic !== "sales" && topic !== "repeats");
  const silences = [...new Set(product.silences)].map((place) => element("li", {}, data.silences[place]));
  return [
    heading(product.key === product.name ? "Product" : `Product ${product.key}`, product.name),
    figures([
      ["Sales", product.revenue !== null && money(product.revenue)],
      ["Baskets", whole(product.count)],
      ["Customers", product.customers && whole(product.customers)],
    ]),
    !hasFindings && element("p", {}, "There are no findings for this product. These are its plain figures."),
    topics,
    silences.length > 0 && [element("h2", {}, "What the data does not show"), element("ul", { class: "quiet" }, silences)],
  ];
}

const findingsIn = (segment) => findings.filter((rule) => rule.segment.includes(segment.name));

function segmentsPage(state) {
  const columns = [
    { name: "Segment", value: (segment) => segment.name, shown: segmentLink },
    { name: "Baskets", value: (segment) => segment.count, shown: whole },
    { name: "Findings", value: (segment) => findingsIn(segment).length, shown: whole },
  ];
  const searched = (segment) => segmentWords(segment.name);
  return [
    heading("Segments", "Groups of customers, stores and times"),
    data.about && quiet(`Only the findings about ${data.about} are counted.`),
    dataTable({ name: "segments", rows: data.segments, columns, searched, state }),
  ];
}

function segmentPage(segment, state) {
  const own = findingsIn(segment);
  const sellers = segment.sellers.map(([name, count]) => {
    const overall = productNamed.get(name)?.count;
    return { label: productLink(name), share: count / segment.count, text: overall ? `${percent(overall / data.total)} overall` : "" };
  });
  return [
    heading("Segment", segmentWords(segment.name)),
    figures([["Baskets", whole(segment.count)], ["Share of all baskets", percent(segment.count / data.total)]]),
    element("h2", {}, data.about ? `Findings about ${data.about}` : "What sets it apart"),
    own.length ? findingsTable(own, state) : element("p", {}, "None of the report's findings is about this segment."),
    sellers.length > 0 && [element("h2", {}, "The shop's best sellers here"), barTable("The share of its baskets with each", sellers)],
  ];
}

function missingPage(kind) {
  return [heading("Not found", "This report has no such page"), kind === "product" && quiet(catalogueNote()), element("p", {}, link("#/", "Back to the summary"))];
}
