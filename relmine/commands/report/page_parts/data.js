// The report's data, with each product, segment and finding under the name that its address has.
const data = JSON.parse(document.getElementById("data").textContent);

function unpacked(rows, fields) {
  return rows.map((row) => Object.fromEntries(fields.map((field, place) => [field, row[place]])));
}

function segmentWords(name) {
  return name.replace(/^[^=]*=/, (attribute) => `${attribute.slice(0, -1).replaceAll("_", " ")}: `);
}

const products = unpacked(data.products, data.product_fields);
const rules = unpacked(data.rules, data.rule_fields);
for (const rule of rules) {
  rule.id = JSON.stringify([rule.segment, rule.antecedent, rule.consequent]);
  rule.products = [...rule.antecedent, ...rule.consequent];
  rule.text = `${[...rule.segment.map(segmentWords), ...rule.antecedent].join(" + ")} → ${rule.consequent.join(" + ")}`;
  rule.confidence = rule.count / rule.left_count;
  rule.lift = (rule.confidence * data.total) / rule.right_count;
  rule.isFinding = rule.section !== "unconfirmed";
  // Products that only share their customers have no extra baskets to speak of.
  rule.hasExtra = rule.isFinding && rule.backing !== "";
}

const productNamed = new Map(products.map((product) => [product.name, product]));
const segmentNamed = new Map(data.segments.map((segment) => [segment.name, segment]));
const ruleWithId = new Map(rules.map((rule) => [rule.id, rule]));
const findings = rules.filter((rule) => rule.isFinding);

const address = (kind, name) => `#/${kind}/${encodeURIComponent(name)}`;
const whole = (number) => Math.round(number).toLocaleString("en");
const money = (amount) => (Math.abs(amount) < 100 ? amount.toFixed(2) : whole(amount));
const times = (ratio) => `${ratio.toFixed(ratio < 9.95 ? 1 : 0)}×`;
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

function percent(share) {
  return `${share >= 0.095 || share === 0 ? Math.round(100 * share) : Number((100 * share).toPrecision(2))}%`;
}
