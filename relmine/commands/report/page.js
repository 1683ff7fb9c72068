"use strict";
// Names from the data reach the page only through textContent.
const { total, sql, marks, rules } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (number) => number.toLocaleString("en");
const ratio = (number) => number.toFixed(number < 10 ? 1 : 0);
const PAGE = 15;
let shown = PAGE;
let order = { key: "rank", sign: 1 };

rules.forEach((rule, rank) => {
  rule.rank = rank;
  rule.left = [...rule.segment, ...rule.antecedent];
  rule.products = [...rule.antecedent, ...rule.consequent];
  rule.text = `${rule.left.map(inWords).join(" + ")} → ${rule.consequent.join(" + ")}`;
  rule.searched = `${rule.text} ${rule.segment.join(" ")}`.toLowerCase();
  rule.confidence = rule.count / rule.left_count;
  rule.lift = (rule.confidence * total) / rule.right_count;

  function inWords(name) {
    return rule.segment.includes(name) ? segmentName(name) : name;
  }
});

function segmentName(value) {
  return value.replace(/^[^=]*=/, (name) => `${name.slice(0, -1).replaceAll("_", " ")}: `);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const [segment, product] = [byId("segment").value, byId("product").value];
  const found = rules.filter(
    (rule) =>
      words.every((word) => rule.searched.includes(word)) &&
      (!segment || rule.segment.includes(segment)) &&
      (!product || rule.products.includes(product)) &&
      (!byId("confirmed").checked || rule.is_finding),
  );
  const { key, sign } = order;
  return found.sort((a, b) => sign * (key === "text" ? a.text.localeCompare(b.text) : a[key] - b[key]));
}

function row(rule) {
  const line = document.createElement("tr");
  line.insertCell().append(element("button", rule.text), " ", rule.is_finding ? "" : element("span", "not confirmed", "tag"));
  const figures = [whole(rule.count), `${ratio(100 * rule.confidence)}%`, ratio(rule.lift), ratio(rule.adjusted_lift)];
  line.append(...figures.map((figure) => element("td", figure)));
  line.addEventListener("click", () => showEvidence(rule));
  return line;
}

function draw(count = PAGE) {
  const found = matching();
  shown = Math.min(count, found.length);
  byId("table").tBodies[0].replaceChildren(...found.slice(0, shown).map(row));
  byId("status").textContent = found.length ? `${whole(shown)} of ${whole(found.length)} rules` : "No rule matches.";
  byId("more").hidden = shown === found.length;
}

function showEvidence(rule) {
  const { count, left_count: left, right_count: right } = rule;
  const passed = rule.is_same_customers ? "The same customers buy both, though not especially on the same trip." : "It has passed the test.";
  const verdict = rule.is_finding ? passed : "The test does not confirm it: chance, or the baskets' size, date, store or customers, could explain it.";
  const known = rule.customers - rule.anonymous_baskets;
  const people = known ? `Known customers behind it: ${whole(known)}. ` : "";
  const side = (names) => names.map((name) => marks[name]).join("\n    * ");
  byId("evidence-rule").textContent = rule.text;
  byId("evidence-sentence").textContent = rule.sentence;
  byId("evidence-verdict").textContent = people + verdict;
  byId("evidence-sql").textContent = sql[0] + side(rule.left) + sql[1] + side(rule.consequent) + sql[2];
  const counts = [count, left - count, right - count, total - left - right + count];
  byId("evidence-counts").querySelectorAll("td").forEach((cell, index) => (cell.textContent = whole(counts[index])));
  byId("evidence").showModal();
}

for (const [id, key, name] of [["segment", "segment", segmentName], ["product", "products", String]]) {
  const values = [...new Set(rules.flatMap((rule) => rule[key]))].sort((a, b) => a.localeCompare(b));
  byId(id).append(...values.map((value) => new Option(name(value), value)));
  byId(id).parentElement.hidden = values.length === 0;
}
for (const button of byId("table").tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    const key = button.dataset.key;
    order = { key, sign: order.key === key ? -order.sign : key === "text" ? 1 : -1 };
    byId("table").querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    button.parentElement.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
    draw();
  });
}
for (const dot of document.querySelectorAll("#scatter path[aria-label]")) {
  dot.appendChild(document.createElementNS(dot.namespaceURI, "title")).textContent = dot.getAttribute("aria-label");
}
document.querySelector(".filters").addEventListener("input", () => draw());
byId("more").addEventListener("click", () => draw(shown + 4 * PAGE));
byId("evidence").addEventListener("click", ({ target, offsetX, offsetY }) => {
  const isOutside = offsetX < 0 || offsetY < 0 || offsetX > target.offsetWidth || offsetY > target.offsetHeight;
  if (target.tagName === "DIALOG" && isOutside) target.close();
});
draw();
