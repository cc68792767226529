"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COLUMNS = [
  ["rank", "Rank"], ["formula", "Formula"], ["support", "Support"], ["zT", "zT", 2], ["zT_low", "Low", 2],
  ["zT_high", "High", 2], ["electrons", "Electrons", 2], ["hull_eV_per_atom", "Hull (eV/atom)", 3],
  ["price_USD_per_kg", "USD/kg", 0], ["supply_risk", "Supply risk", 1], ["notes", "Notes"],
];
const COLOURS = {supported: "#0072B2", new_doping: "#E69F00", new_host: "#CC79A7"};
const order = {key: null, sign: 1};
let chosen = null;

// Plotly reads a few HTML tags in its labels.
const inert = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function add(parent, tag, text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), {textContent: text});
}

function plot(element, traces, x, y, extra = {}) {
  const layout = {
    height: 370, margin: {t: 15, r: 15}, legend: {orientation: "h", y: -0.25}, ...extra,
    xaxis: {title: {text: x}, ...extra.xaxis}, yaxis: {title: {text: y}, rangemode: "tozero"},
  };
  Plotly.react(element, traces, layout, {displayModeBar: false, responsive: true});
}

function band(x, [zT, low, high]) {
  const edge = {x, mode: "lines", line: {width: 0}, hoverinfo: "skip"};
  return [
    {...edge, y: low, showlegend: false},
    {...edge, y: high, fill: "tonexty", fillcolor: "rgba(0,114,178,0.15)", name: "90 % interval"},
    {x, y: zT, mode: "lines", line: {color: "#0072B2"}, name: "Ensemble"},
  ];
}

function showCandidate(row) {
  const {byTemperature, byAmount, nearest} = data.candidates[row.formula];
  const source = (name) => data.curves[name].doi[0] || data.curves[name].sample[0];
  byId("candidate").textContent = row.formula;
  byId("nearest").textContent = nearest.length
    ? "Nearest measured: " + nearest.map((name) => `${name} (${source(name).split("; ")[0]})`).join(", ")
    : "Nearby measurements appear here once the data are present.";
  byId("curves").replaceChildren();
  const [first, ...others] = [null, ...byAmount].map(() => add(byId("curves"), "div"));
  const measured = nearest.map((name) => (
    {x: data.curves[name].temperature_K, y: data.curves[name].zT, mode: "markers", name: inert(name)}
  ));
  plot(first, [...band(data.temperatures, byTemperature), ...measured], "Temperature (K)", "zT");
  byAmount.forEach((sweep, index) => {
    const [x, y, text] = [0, 1, 2].map((column) => sweep.measured.map((point) => point[column]));
    const points = {x, y, text, mode: "markers", marker: {color: "#222"}, name: `Measured: ${row.host} with ${sweep.element}`};
    const line = {type: "line", x0: sweep.chosen, x1: sweep.chosen, yref: "paper", y0: 0, y1: 1, line: {dash: "dot", width: 1}};
    plot(others[index], [...band(sweep.x, sweep.band), points], `Amount of ${sweep.element}`, `zT at ${data.kelvin} K`, {shapes: [line]});
  });
}

function showPrices(rows) {
  const traces = Object.entries(COLOURS).map(([name, color]) => {
    const own = rows.filter((row) => row.support === name && row.price_USD_per_kg !== null);
    const [x, y, text] = ["price_USD_per_kg", "zT", "formula"].map((key) => own.map((row) => row[key]));
    return {x, y, text, name, mode: "markers", marker: {color, size: 8}};
  });
  plot(byId("price"), traces, "Price of the elements (USD/kg)", data.objective, {xaxis: {type: "log", dtick: "D2"}});
}

function compare(a, b) {
  const [x, y] = [a[order.key], b[order.key]];
  return (x === null) - (y === null) || order.sign * ((x > y) - (x < y));
}

function refresh() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const rows = data.rows.filter((row) =>
    row.ranking === byId("ranking").value && ["", row.support].includes(byId("support").value) &&
    words.every((word) => row.formula.toLowerCase().includes(word)));
  if (order.key) rows.sort(compare);
  if (!rows.includes(chosen)) chosen = rows[0];
  const body = document.querySelector("#shortlist tbody");
  body.replaceChildren();
  for (const row of rows) {
    const line = Object.assign(add(body, "tr"), {className: row === chosen ? "chosen" : ""});
    line.onclick = () => { chosen = row; refresh(); };
    for (const [key, , digits] of COLUMNS) {
      const isNumber = digits !== undefined;
      add(line, "td", row[key] === null ? "unknown" : isNumber ? row[key].toFixed(digits) : row[key]).className = isNumber ? "number" : "";
    }
  }
  byId("count").textContent = `${rows.length} rows`;
  if (chosen) showCandidate(chosen);
  showPrices(rows);
}

for (const row of data.rows) {
  const undetermined = row.undetermined && `amount of ${row.undetermined} undetermined`;
  row.notes = [row.measured && "already measured", row.structure !== "half-Heusler" && row.structure, undetermined, row.flags]
    .filter(Boolean).join("; ");
}
for (const key of ["ranking", "support"]) {
  for (const value of new Set(data.rows.map((row) => row[key]))) add(byId(key), "option", value);
}
for (const [key, title, digits] of COLUMNS) {
  const heading = Object.assign(add(document.querySelector("#shortlist thead tr"), "th"), {className: digits === undefined ? "" : "number"});
  add(heading, "button", title).onclick = () => {
    Object.assign(order, {key, sign: order.key === key ? -order.sign : 1});
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
    refresh();
  };
}
for (const id of ["ranking", "support", "search"]) byId(id).oninput = refresh;
refresh();
