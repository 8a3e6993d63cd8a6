const LEADING_FIGURES = 2; // The first section folds the rest away.
const [PANEL_WIDTH, LEGEND_WIDTH, AXIS_WIDTH] = [285, 230, 75];
const views = new Map();
let drawing = Promise.resolve();

// Panels and legends wrap, and a chart narrows. Whatever is still too wide, the style sheet scales.
function fitted(spec, datasets, room) {
  const config = structuredClone(report.config);
  config.legend.columns = Math.max(1, Math.min(config.legend.columns, Math.floor(room / LEGEND_WIDTH)));
  config.title.limit = room;
  const fit = { ...structuredClone(spec), datasets: structuredClone(datasets), config };
  if (fit.concat) fit.columns = Math.max(1, Math.min(fit.columns, Math.floor(room / PANEL_WIDTH)));
  if (fit.usermeta?.narrows && fit.width + AXIS_WIDTH > room) {
    fit.width = room - AXIS_WIDTH;
    fit.layer = fit.layer.filter(({ mark }) => mark.type !== "text"); // They were placed for the full width.
  }
  return fit;
}

async function embed(host, figure, datasets) {
  const [chart, buttons] = [make("div", {}), make("span", {})];
  host.append(make("figure", {}, chart, make("figcaption", {}, buttons, figure.caption)));
  const spec = fitted(figure.spec, datasets, host.clientWidth);
  const embedded = await vegaEmbed(chart, spec, { mode: "vega-lite", actions: false, renderer: "svg" });
  views.get(host).embedded.push(embedded);
  for (const kind of ["svg", "png"]) {
    const onclick = async () => download(
      await embedded.view.toImageURL(kind, kind === "png" ? 3 : 1), `${figure.name}.${kind}`,
    );
    buttons.append(make("button", { onclick }, kind.toUpperCase()));
  }
}

async function showFigures(host) {
  const [section, problem] = [host.closest("[id]").id, shownProblem().id];
  const wanted = chosen(section) ?? (section === "theory" ? report.firstAlgorithm : "");
  const key = JSON.stringify([problem, wanted, host.clientWidth]);
  if (host.closest("details:not([open])") || views.get(host)?.key === key) return;

  const pack = section === "paper" ? packs.paper : packs.figures[section][problem];
  const absent = { figures: [], datasets: {}, note: report.noRoom };
  const { figures, datasets, note } = pack ? await unpack(pack) : absent;
  const choices = [...new Set(figures.map((figure) => figure.choice).filter(Boolean))];
  const choice = choices.includes(wanted) ? wanted : choices[0];
  let shown = figures.filter((figure) => !figure.choice || figure.choice === choice);
  if (section === "choice") {
    document.querySelector("#choice .more").hidden = shown.length <= LEADING_FIGURES;
    shown = host.closest(".more") ? shown.slice(LEADING_FIGURES) : shown.slice(0, LEADING_FIGURES);
  }

  host.style.minHeight = `${host.offsetHeight}px`; // So that the page does not jump meanwhile.
  views.get(host)?.embedded.forEach((embedded) => embedded.finalize());
  views.set(host, { key, embedded: [] });
  const picker = menu(section, "Algorithm", choices, choice, (value) => choose({ [section]: value }));
  refill(host, ...(note ? [make("p", { className: "note" }, note)] : []), ...(choices.length ? [picker] : []));
  for (const figure of shown) await embed(host, figure, datasets);
  host.style.minHeight = "";
}

// One drawing at a time, so that a slow one cannot land on top of a later one.
function draw(then = () => {}) {
  document.body.ariaBusy = "true";
  const mine = (drawing = drawing.then(async () => {
    for (const host of document.querySelectorAll(".figures")) await showFigures(host).catch(console.error);
    then();
    if (drawing === mine) document.body.ariaBusy = "false";
  }));
}
