// Each page has an address after the #, so that it can be sent on and the back button works.
const reportTitle = document.title;
const stateOf = new Map();

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function ruleAt(id) {
  try {
    return ruleWithId.get(JSON.stringify(JSON.parse(id)));
  } catch {
    return undefined;
  }
}

function pageAt(kind, name, state) {
  const lists = { findings: findingsPage, products: productsPage, segments: segmentsPage };
  if (Object.hasOwn(lists, kind)) return lists[kind](state);
  if (kind === "product" && productNamed.has(name)) return productPage(productNamed.get(name));
  if (kind === "segment" && segmentNamed.has(name)) return segmentPage(segmentNamed.get(name), state);
  if (kind === "finding" && ruleAt(name)) return findingPage(ruleAt(name));
  return missingPage(kind);
}

function route(event) {
  const [, kind = "", ...rest] = location.hash.split("/");
  const shown = { "": "summary", method: "method" }[kind] ?? "view";
  if (event) stateOf.get(new URL(event.oldURL).hash).scroll = scrollY;
  const state = stateOf.get(location.hash) ?? {};
  stateOf.set(location.hash, state);
  byId("view").replaceChildren(shown === "view" ? element("div", {}, pageAt(kind, decoded(rest.join("/")), state)) : "");
  if (shown === "method" && !byId("classic").firstChild) byId("classic").append(element("div", {}, scatter(), network(), heatMaps()));
  for (const id of ["summary", "view", "method"]) byId(id).hidden = id !== shown;
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.hash === `#/${kind}` && "page");
  const title = byId(shown).querySelector("[tabindex='-1']");
  document.title = shown === "summary" ? reportTitle : `${title.textContent} · ${reportTitle}`;
  if (event) title.focus({ preventScroll: true });
  scrollTo(0, state.scroll ?? 0);
}

for (const holder of document.querySelectorAll("[data-names]")) {
  holder.replaceChildren(...withLinks(holder.textContent, JSON.parse(holder.dataset.names)));
}
// In a notebook's frame, a link would be resolved against the notebook's address.
document.addEventListener("click", (event) => {
  const href = event.target.closest("a")?.getAttribute("href");
  if (href?.startsWith("#") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    location.hash = href;
  }
});
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
byId("bar").hidden = false;
route();
