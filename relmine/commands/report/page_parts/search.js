// The search box offers products and segments as one types, and works by keyboard.
const MOST_MATCHES = 8;
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = [
  ...products.map(({ name, key }) => ({ text: name, words: plain(`${name} ${key}`), href: address("product", name) })),
  ...data.segments.map(({ name }) => ({ text: segmentWords(name), words: plain(segmentWords(name)), href: address("segment", name) })),
];
let matches = [];
let chosen = 0;

function matchesOf(typed) {
  const wanted = plain(typed).trim();
  const found = searchable.filter((entry) => wanted.split(/\s+/).every((word) => entry.words.includes(word)));
  const closeness = (entry) => (plain(entry.text) === wanted) + entry.words.startsWith(wanted);
  return found.sort((a, b) => closeness(b) - closeness(a)).slice(0, MOST_MATCHES);
}

function showMatches(isOpen) {
  const options = matches.map((entry, place) =>
    element("li", { id: `match-${place}`, role: "option", "aria-selected": place === chosen, onmousedown: (event) => go(event, entry) }, entry.text),
  );
  const nothing = element("li", { role: "option", "aria-disabled": true }, `Nothing matches. ${catalogueNote() || ""}`);
  byId("matches").replaceChildren(...(options.length ? options : [nothing]));
  byId("matches").hidden = !isOpen;
  byId("search").setAttribute("aria-expanded", isOpen);
  byId("search").setAttribute("aria-activedescendant", isOpen && options.length ? `match-${chosen}` : "");
}

function go(event, entry) {
  event.preventDefault();
  byId("search").value = "";
  showMatches(false);
  location.hash = entry.href;
}

byId("search").addEventListener("input", ({ target }) => {
  matches = matchesOf(target.value);
  chosen = 0;
  showMatches(target.value.trim() !== "");
});
byId("search").addEventListener("blur", () => showMatches(false));
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Escape") showMatches(false);
  if (byId("matches").hidden || !matches.length) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") go(event, matches[chosen]);
  if (step) {
    event.preventDefault();
    chosen = (chosen + step + matches.length) % matches.length;
    showMatches(true);
  }
});
