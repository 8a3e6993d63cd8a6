// The page shows what Python computed. Text from the results reaches it only as text nodes.
// What the reader has chosen lives in the address, so a link, a reload and Back all keep it.

const packs = JSON.parse(document.getElementById("packs").textContent);
const report = await unpack(packs.report);

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function chosen(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

function shownProblem() {
  const find = (id) => report.problems.find((problem) => String(problem.id) === String(id));
  return find(chosen("problem")) ?? find(report.firstProblem);
}

function addressWith(changes) {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) state.set(key, value);
  return `#${state}`;
}

function choose(changes) {
  if (location.hash !== addressWith(changes)) history.pushState(null, "", addressWith(changes));
  update("at" in changes);
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function menu(name, label, values, value, onchange) {
  const select = make("select", { name, onchange: () => onchange(select.value) });
  for (const each of values) select.add(new Option(each, each, false, each === value));
  return make("label", {}, `${label} `, select);
}

// A control that is made anew takes over the focus from the one of its name.
function refill(host, ...children) {
  const name = host.contains(document.activeElement) && document.activeElement.name;
  host.replaceChildren(...children);
  if (name) host.querySelector(`[name="${name}"]`)?.focus({ preventScroll: true });
}

function download(href, name) {
  make("a", { href, download: name }).click();
}
