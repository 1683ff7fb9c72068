// Small pieces of the pages. Names from the data reach a page only as text nodes and attribute values.
const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

const quiet = (...children) => element("p", { class: "quiet" }, children);
const link = (href, text) => element("a", { href }, text);
const productLink = (name) => (productNamed.has(name) ? link(address("product", name), name) : name);
const findingLink = (rule, text = "See the evidence") => element("a", { href: address("finding", rule.id), class: "screen" }, text);

function segmentLink(name) {
  return segmentNamed.has(name) ? link(address("segment", name), segmentWords(name)) : segmentWords(name);
}

// Returns the text with a link on each of these products' names, wherever one stands as whole words.
function withLinks(text, names) {
  const known = [...new Set(names)].filter((name) => productNamed.has(name)).sort((a, b) => b.length - a.length);
  if (!known.length) return [text];
  const choices = known.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(`(?<=^|\\s)(${choices})(?=$|\\s|[.,:;](?:$|\\s))`, "u");
  return text.split(pattern).map((part, place) => (place % 2 ? productLink(part) : part));
}

function heading(kind, title) {
  return [element("p", { class: "over" }, kind), element("h1", { tabindex: -1 }, title)];
}

function figures(pairs) {
  const shown = pairs.filter(([, value]) => value);
  return element("dl", { class: "figures" }, shown.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

// Each row has a label, a share that its bar shows, and a text after the bar.
function barTable(caption, rows) {
  const most = Math.max(...rows.map((row) => row.share)) || 1;
  const lines = rows.map(({ label, share, text }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, label),
      element("td", { class: "bar" }, element("i", { class: "seen", style: `width: ${(100 * share) / most}%` })),
      element("td", {}, percent(share)),
      element("td", { class: "quiet" }, text),
    ),
  );
  return element("table", { class: "shares" }, element("caption", {}, caption), element("tbody", {}, lines));
}

function copyButton(source) {
  const status = element("span", { role: "status", class: "quiet" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(source.textContent);
      status.textContent = "Copied.";
    } catch {
      // A page in a frame may not use the clipboard.
      getSelection().selectAllChildren(source);
      status.textContent = document.execCommand("copy") ? "Copied." : "It is selected; press Ctrl-C.";
    }
  }
  return element("p", { class: "screen" }, element("button", { type: "button", onclick: copy }, "Copy the SQL"), " ", status);
}
