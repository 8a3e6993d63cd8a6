const FACETS = { dataset: "Data set", space: "Space", setting: "Objective", k: "k" };

// The problem with that value which is most like the one shown, the first facets counting most.
function nearestWith(key, value) {
  const shown = shownProblem();
  const likeness = (problem) => Object.keys(FACETS).reduce((sum, each) => 2 * sum + (problem[each] === shown[each]), 0);
  const candidates = report.problems.filter((problem) => problem[key] === value);
  return candidates.reduce((best, problem) => (likeness(problem) > likeness(best) ? problem : best));
}

function showPicker() {
  const menus = Object.entries(FACETS).flatMap(([key, label]) => {
    const values = [...new Set(report.problems.map((problem) => problem[key]))];
    const pick = (value) => choose({ problem: nearestWith(key, value).id });
    if (key === "k") values.sort(collator.compare);
    return values.length > 1 || key === "dataset" ? [menu(key, label, values, shownProblem()[key], pick)] : [];
  });
  refill(document.getElementById("picker"), ...menus);
}

function link(element, changes) {
  element.href = addressWith(changes);
  element.onclick = (event) => {
    event.preventDefault();
    choose(changes);
  };
  return element;
}

let problemInTables;

function update(scrolls) {
  const target = document.getElementById(chosen("at"));
  for (let part = scrolls && target; part; part = part.parentElement) part.open = true;
  if (problemInTables !== shownProblem()) {
    problemInTables = shownProblem();
    showPicker();
    report.tables.forEach((table) => showTable(table));
  }
  for (const each of document.querySelectorAll("nav a")) link(each, { at: each.dataset.at });
  draw(() => scrolls && target?.scrollIntoView());
}

document.getElementById("summary").append(report.summary);
for (const { text, ...changes } of report.alerts) {
  const className = "problem" in changes ? "alarm" : "";
  document.getElementById("alerts").append(link(make("a", { className }, text), changes));
}
placeTables();
for (const [title, text] of report.listings) {
  const listing = make("details", {}, make("summary", {}, title), make("pre", {}, text));
  document.getElementById("trust").append(listing);
}
document.getElementById("paper").hidden = !report.tables.some((table) => table.section === "paper");
document.addEventListener("toggle", () => draw(), true);
addEventListener("resize", () => draw());
addEventListener("popstate", () => update(true));
update(true);
