// The classic charts, at the back. They are plain elements, so that long names wrap and nothing is cut off.
const MOST_DOTS = 600;
const HEAT_MAPS = 3;
const HEAT_RULES = 7;

function scatter() {
  const drawn = [...findings.slice(0, MOST_DOTS), ...rules.filter((rule) => !rule.isFinding)];
  if (!drawn.length) return false;
  const counts = drawn.map((rule) => rule.count);
  const [least, most] = [Math.min(...counts), Math.max(...counts)];
  const surest = Math.max(...drawn.map((rule) => rule.confidence));
  const dots = drawn.reverse().map((rule) => {
    const x = most > least ? Math.log(rule.count / least) / Math.log(most / least) : 0.5;
    const style = `left: ${100 * x}%; bottom: ${(100 * rule.confidence) / surest}%`;
    const open = () => (location.hash = address("finding", rule.id));
    return element("i", { class: rule.isFinding ? "seen" : "", style, title: `${rule.text}: lift ${rule.lift.toFixed(1)}`, onclick: open });
  });
  return [
    element("h3", {}, "How common, and how reliable"),
    quiet("Each blue dot is a finding, and each grey one a common pair that the test does not confirm. ",
      `Higher is more reliable, from a confidence of 0% to ${percent(surest)}.`),
    element("figure", {},
      element("div", { class: "scatter", role: "img", "aria-label": `Support against confidence for ${counted(drawn.length, "rule")}` }, dots),
      element("p", { class: "quiet ends" }, element("span", {}, counted(least, "basket")), element("span", {}, counted(most, "basket")))),
  ];
}

function network() {
  const names = data.network.groups.flat();
  if (!names.length) return false;
  // Each name spans two rows of the grid, so that an arc can start and end at its middle.
  const labels = names.map((name, place) => element("span", { style: `grid-row: ${2 * place + 1} / span 2` }, productLink(name)));
  const arcs = data.network.links.map(([a, b, lift]) => {
    const [first, last] = [names.indexOf(a), names.indexOf(b)].sort((x, y) => x - y);
    const size = `width: ${Math.min(100, 8 + 7 * (last - first))}%; border-width: ${Math.min(5, 1 + Math.log2(lift))}px`;
    return element("i", { style: `grid-row: ${2 * first + 2} / ${2 * last + 2}; ${size}`, title: `${a} and ${b}: ${times(lift)}` });
  });
  return [
    element("h3", {}, "Which products pull each other along"),
    quiet("The leading pairs among the findings. A thicker arc is a stronger link."),
    element("div", { class: "network" }, labels, arcs),
  ];
}

function heatMap(place) {
  const part = data.parts[place];
  const isOwn = (rule) => rule.segment.some((name) => name.startsWith(`${part.name}=`));
  const chosen = [...findings.filter(isOwn).slice(0, HEAT_RULES - 2), ...findings.filter((rule) => !rule.segment.length)];
  const textOf = (rule) => {
    const others = rule.segment.filter((name) => !name.startsWith(`${part.name}=`)).map(segmentWords);
    return `${[...others, ...rule.antecedent].join(" + ") || "Any basket"} → ${rule.consequent[0]}`;
  };
  const byText = new Map(chosen.slice(0, 2 * HEAT_RULES).map((rule) => [textOf(rule), rule]));
  const rows = [...byText].slice(0, HEAT_RULES).map(([text, rule]) => {
    const { cells } = breakdownOf(rule)[place];
    const sum = (field) => cells.reduce((total, cell) => total + cell[field], 0);
    const shares = cells.map(({ left, count }) => {
      if (!left) return element("td");
      const doublings = Math.log2((count / left) * (sum("left") / sum("count")) || 0.01);
      const style = `--strength: ${Math.min(Math.abs(doublings) / 2, 1)}`;
      return element("td", { class: doublings > 0 ? "high" : "low", style }, percent(count / left));
    });
    return element("tr", {}, element("th", { scope: "row" }, withLinks(text, rule.products)), shares);
  });
  const head = [part.name.replaceAll("_", " "), ...part.values].map((text) => element("th", { scope: "col" }, element("span", {}, text)));
  const table = element("table", { "aria-label": `Rules by ${part.name}` }, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows));
  return element("div", { class: "matrix" }, table);
}

function heatMaps() {
  const uses = (part) => findings.filter((rule) => rule.segment.some((name) => name.startsWith(`${part.name}=`))).length;
  const places = [...data.parts.keys()].filter((place) => !data.parts[place].is_time && uses(data.parts[place]));
  places.sort((a, b) => uses(data.parts[b]) - uses(data.parts[a]));
  return places.length > 0 && [
    element("h3", {}, "The same rule in different groups"),
    quiet("How often each rule comes true. Orange is more often than overall, and blue less. A blank has too few baskets."),
    places.slice(0, HEAT_MAPS).map(heatMap),
  ];
}
