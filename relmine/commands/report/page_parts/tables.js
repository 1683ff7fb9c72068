// A table can be filtered, sorted and saved. Each column has a name, a value, and optionally a way to show a row.
const ROWS_AT_FIRST = 50;

// `state` outlives the table, so that the back button returns to it as it was left.
function dataTable({ name, rows, columns, searched, state }) {
  const body = element("tbody");
  const status = element("span", { role: "status", class: "quiet" });
  const more = element("button", { type: "button", onclick: () => draw(state.shown + 4 * ROWS_AT_FIRST) }, "Show more");
  const visible = columns.filter((column) => column.shown);
  const headings = visible.map((column) =>
    element("th", { scope: "col" }, element("button", { type: "button", onclick: () => sortBy(column) }, column.name)),
  );

  function matching() {
    const words = (state.filter ?? "").toLowerCase().split(/\s+/);
    const found = rows.filter((row) => words.every((word) => searched(row).toLowerCase().includes(word)));
    const column = columns.find((each) => each.name === state.order);
    return column ? found.sort((a, b) => compared(column.value(a), column.value(b), state.sign)) : found;
  }

  function sortBy(column) {
    state.sign = state.order === column.name ? -state.sign : column === visible[0] ? 1 : -1;
    state.order = column.name;
    draw();
  }

  function cell(row, column) {
    const content = column.value(row) === null ? "" : column.shown(column.value(row), row);
    return element("td", { "data-label": column.name }, content);
  }

  function draw(count = ROWS_AT_FIRST) {
    const found = matching();
    state.shown = count;
    body.replaceChildren(...found.slice(0, count).map((row) => element("tr", {}, visible.map((column) => cell(row, column)))));
    status.textContent = found.length ? `${whole(Math.min(count, found.length))} of ${whole(found.length)}` : "Nothing matches.";
    more.hidden = count >= found.length;
    headings.forEach((each, place) => {
      if (visible[place].name === state.order) each.setAttribute("aria-sort", state.sign > 0 ? "ascending" : "descending");
      else each.removeAttribute("aria-sort");
    });
  }

  function filter(event) {
    state.filter = event.target.value;
    draw();
  }

  draw(state.shown);
  return [
    element(
      "div",
      { class: "tools screen" },
      element("input", { type: "search", placeholder: "Filter", "aria-label": `Filter the ${name}`, value: state.filter ?? "", oninput: filter }),
      element("button", { type: "button", onclick: () => download(name, columns, matching()) }, "Download CSV"),
    ),
    element("table", { class: "data", "aria-label": name }, element("thead", {}, element("tr", {}, headings)), body),
    element("p", { class: "tools" }, status, more),
  ];
}

function compared(a, b, sign) {
  if (a === null || b === null) return (a === null) - (b === null);
  return sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function download(name, columns, rows) {
  const lines = [columns.map((column) => column.name), ...rows.map((row) => columns.map((column) => column.value(row)))];
  const text = lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
  // The mark at the start tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
