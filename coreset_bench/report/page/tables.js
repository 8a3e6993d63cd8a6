const PAGE_ROWS = 20;
const colours = new Map(report.colours);
const collator = new Intl.Collator("en", { numeric: true });

// An interval sorts by its first number; an empty cell sorts last either way.
function sortKey(text) {
  const found = text.replaceAll("−", "-").replace(/,(?=\d)/g, "").match(/-?(∞|[\d.]+(e[-+]?\d+)?)/);
  return Number(found[0].replace("∞", "Infinity"));
}

function sorted(table, rows) {
  if (!table.order) return rows;
  const { column, sign } = table.order;
  const texts = table.texts[column];
  const keys = table.numeric[column] && texts.map((text) => text && sortKey(text));
  const compare = keys ? (a, b) => keys[a] - keys[b] || 0 : (a, b) => collator.compare(texts[a], texts[b]);
  return rows.toSorted((a, b) => !texts[a] - !texts[b] || sign * compare(a, b));
}

function heading(table, column) {
  const sign = table.order?.column === column ? table.order.sign : 0;
  const onclick = () => {
    table.order = { column, sign: -sign || 1 };
    showTable(table);
  };
  const ariaSort = ["descending", "none", "ascending"][sign + 1];
  const className = table.numeric[column] ? "numeric" : "";
  const button = make("button", { onclick, name: `sort-${column}` }, table.headings[column]);
  return make("th", { ariaSort, className }, button);
}

function tableCell(table, row, column, problem) {
  const [text, name] = [table.texts[column][row], table.headings[column]];
  const short = text.length < (name === "Problem" ? 60 : 36);
  const className = table.numeric[column] ? "numeric" : short ? "short" : "";
  const cell = make("td", { className }, table.bold[column].includes(row) ? make("strong", {}, text) : text);
  if (name === "Algorithm" && colours.has(text)) {
    cell.prepend(make("span", { className: "swatch", style: `background: ${colours.get(text)}` }));
  }
  if (name === "Problem") {
    const [id] = table.problems[row];
    const onclick = () => choose({ problem: id });
    cell.replaceChildren(make("button", { onclick, name: `row-${row}`, ariaCurrent: id === problem.id }, text));
  }
  return cell;
}

function exported(table, kind, rows) {
  const lines = table.exports[kind][1];
  const long = kind === "tex" && rows.length > table.exports.shortRows;
  const [before, , after] = table.exports[long ? "longTex" : kind];
  return before + rows.map((row) => lines[row]).join("") + after;
}

function exportButtons(table, rows) {
  if (!table.exports) return ["It is too long to take from the page; --export writes it."];
  return Object.entries({ tex: "LaTeX", csv: "CSV" }).flatMap(([kind, word]) => {
    const text = () => exported(table, kind, rows);
    const copy = async ({ target }) => {
      await navigator.clipboard.writeText(text().replace(/^\ufeff/, ""));
      target.textContent = `Copied ${word}`;
    };
    const save = () => download(URL.createObjectURL(new Blob([text()])), `${table.name}.${kind}`);
    return [
      make("button", { onclick: copy, hidden: !navigator.clipboard }, `Copy ${word}`),
      make("button", { onclick: save }, `Download ${word}`),
    ];
  });
}

function pager(table, first, count) {
  // A disabled button would lose the focus.
  const turn = (name, to) => {
    const ariaDisabled = to < 0 || to >= count;
    return make("button", { name, ariaDisabled, onclick: () => ariaDisabled || showTable(table, to) }, name);
  };
  return make(
    "span",
    { className: "pager", hidden: count <= PAGE_ROWS },
    `Rows ${first + 1} to ${Math.min(first + PAGE_ROWS, count)} of ${count.toLocaleString("en")}`,
    turn("Previous", first - PAGE_ROWS),
    turn("Next", first + PAGE_ROWS),
  );
}

function scopeBox(table) {
  const onchange = () => {
    table.everyProblem = !table.everyProblem;
    showTable(table);
  };
  const box = make("input", { type: "checkbox", name: "every", checked: table.everyProblem, onchange });
  return make("label", { hidden: !table.follows || report.problems.length < 2 }, box, " every problem");
}

function showTable(table, first = 0) {
  const problem = shownProblem();
  const follows = table.follows && !table.everyProblem;
  const all = Array.from(table.texts[0].keys());
  const rows = sorted(table, follows ? all.filter((row) => table.problems[row].includes(problem.id)) : all);
  const columns = Array.from(table.headings.keys()).filter(
    (column) => !(follows && table.headings[column] === "Problem") && rows.some((row) => table.texts[column][row]),
  );
  const verdicts = table.texts[table.headings.indexOf("Verdict")];
  const body = rows.slice(first, first + PAGE_ROWS).map((row) => make(
    "tr",
    { className: verdicts?.[row] === "broken" ? "alarm" : "" },
    ...columns.map((column) => tableCell(table, row, column, problem)),
  ));
  const head = make("thead", {}, make("tr", {}, ...columns.map((column) => heading(table, column))));
  table.element.querySelector("summary span").textContent = follows ? problem.label : "";
  refill(
    table.element.lastChild,
    make("p", { className: "note" }, rows.length ? table.note : "This problem has none."),
    make("div", { className: "scroll" }, make("table", {}, head, make("tbody", {}, ...body))),
    make("div", { className: "tools" }, pager(table, first, rows.length), scopeBox(table), ...exportButtons(table, rows)),
  );
}

function placeTables() {
  for (const table of report.tables) {
    const title = make("summary", {}, make("h3", {}, table.title, make("span", {})));
    const open = table.leads || !report.tables.find((each) => each.section === table.section && each.element);
    table.element = make("details", { id: table.name, className: "table", open }, title, make("div", {}));
    const place = document.querySelector(`#${table.section} .lead:empty`);
    (place ?? document.querySelector(`#${table.section} .tables`)).append(table.element);
  }
}
