// The table of findings, and the page of each one's evidence.
function findingsTable(rows, state) {
  const extra = (field) => (rule) => (rule.hasExtra ? rule[field] : null);
  const shown = (_, rule) => [
    rule.segment.map((name) => [segmentLink(name), " + "]).flat().slice(0, rule.antecedent.length ? undefined : -1),
    rule.antecedent.map((name) => [productLink(name), " + "]).flat().slice(0, -1),
    " → ",
    productLink(rule.consequent[0]),
    " ",
    rule.isFinding && !rule.hasExtra && element("span", { class: "tag" }, "same customers"),
    " ",
    findingLink(rule, "Evidence"),
  ];
  const columns = [
    { name: "Finding", value: (rule) => rule.text, shown },
    { name: "Baskets", value: (rule) => rule.count, shown: whole },
    { name: "Seen", value: (rule) => Number(rule.confidence.toFixed(4)), shown: (_, rule) => percent(rule.confidence) },
    { name: "Against expected", value: (rule) => rule.adjusted_lift, shown: times },
    { name: "Extra baskets", value: extra("extra_baskets"), shown: whole },
    data.has_money && { name: "Extra sales", value: extra("extra_revenue"), shown: money },
    { name: "Sentence", value: (rule) => rule.sentence },
  ];
  return dataTable({ name: "findings", rows, columns: columns.filter(Boolean), searched: (rule) => rule.text, state });
}

function findingsPage(state) {
  const title = data.about ? `Findings about ${data.about}` : data.unlisted ? "The best findings" : "All findings";
  if (!findings.length) return [heading("Findings", title), element("p", {}, "There are none. ", link("#/", "The summary says why."))];
  return [
    heading("Findings", title),
    quiet(
      "The best come first. “Seen” is the share of the baskets with the left side that also have the right side. ",
      "Extra baskets and sales are those beyond what was expected. Findings overlap, so they cannot be added up. ",
      data.unlisted > 0 && `There is no room for another ${whole(data.unlisted)}, which rank lower or restate another finding.`,
    ),
    findingsTable(findings, state),
  ];
}

// Returns each attribute's or period's values with the rule's counts in them. A part with few baskets is left out.
function breakdownOf(rule) {
  let column = 0;
  return data.parts.map((part) => {
    const cells = part.values.map((value) => ({ value, left: rule.left_by_part[column], count: rule.count_by_part[column++] }));
    return { ...part, cells };
  });
}

function breakdownTables(rule) {
  return breakdownOf(rule).map((part) => {
    const rows = part.cells
      .filter((cell) => cell.left)
      .map(({ value, left, count }) => {
        const segment = `${part.name}=${value}`;
        const label = !part.is_time && segmentNamed.has(segment) ? link(address("segment", segment), value) : value;
        return { label, share: count / left, text: `${whole(count)} of ${whole(left)}` };
      });
    return rows.length > 1 && barTable(`By ${part.name.replaceAll("_", " ")}`, rows);
  });
}

function countsTable(rule) {
  const { count, left_count: left, right_count: right } = rule;
  const [leftSide, rightSide] = [rule.text.slice(0, -` → ${rule.consequent[0]}`.length), rule.consequent[0]];
  const row = (name, ...numbers) => element("tr", {}, element("th", { scope: "row" }, name), numbers.map((n) => element("td", {}, whole(n))));
  const head = ["Baskets", `With ${rightSide}`, "Without"].map((name) => element("th", { scope: "col" }, name));
  return element(
    "table",
    { id: "counts" },
    element("thead", {}, element("tr", {}, head)),
    element("tbody", {}, row(`With ${leftSide}`, count, left - count), row("All others", right - count, data.total - left - right + count)),
  );
}

function findingPage(rule) {
  const side = (names) => names.map((name) => data.marks[name]).join("\n    * ");
  const [start, between, end] = data.sql;
  const sql = element("pre", { id: "sql" }, start + side([...rule.segment, ...rule.antecedent]) + between + side(rule.consequent) + end);
  const tables = breakdownTables(rule).filter(Boolean);
  return [
    heading(rule.isFinding ? "Finding" : "Not a finding", rule.text),
    element("p", { class: "lead" }, withLinks(rule.sentence, rule.products)),
    quiet(rule.backing || "They share their customers, and not especially their trips."),
    rule.segment.length > 0 && element("p", { class: "screen" }, "Segment: ", rule.segment.map((name) => [segmentLink(name), " "])),
    element("h2", {}, "The counts"),
    countsTable(rule),
    tables.length > 0 && [
      element("h2", {}, "Where it holds"),
      quiet(`The plain share of ${rule.antecedent.length ? `baskets with ${rule.antecedent.join(" and ")}` : "baskets"} that have ${rule.consequent[0]}`,
        rule.segment.length > 0 && ", within the finding's other conditions", ". Small groups are left out."),
      element("div", { class: "columns" }, tables),
    ],
    element("h2", {}, "The SQL that counts it"),
    copyButton(sql),
    sql,
  ];
}
