// Draws the figures that the server sends as data, in the page's own colours.
import { attachTicks } from "./cutting.js";
import { attachDocuments, withoutDots } from "./documents.js";
import { attachMap, forScreen } from "./maps.js";
import "./question.js";
import "./synonyms.js";
import { save } from "./saving.js";
import { measure } from "./svg.js";

const figures = new WeakMap();
let loading;

// plotly.js is large, so only pages with a chart fetch it.
const plotly = () => (loading ??= new Promise((onload, onerror) => {
  const src = document.querySelector("[data-plotly]").dataset.plotly;
  document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
}));

const AXIS = {
  gridcolor: "var(--rule)", linecolor: "var(--rule)", zeroline: false, zerolinecolor: "var(--edge)",
  automargin: true, ticklabelstandoff: 5, title: { standoff: 10 },
};
const WALL = { gridcolor: "var(--rule)", zerolinecolor: "var(--edge)", showspikes: false };
const THEME = {
  font: { family: "var(--sans)", color: "var(--muted)", size: 12 },
  colorway: ["var(--accent)", "var(--contrast)"],
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  margin: { l: 10, r: 12, t: 12, b: 10 },
  showlegend: false,
  legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", itemsizing: "constant" },
  hovermode: "closest",
  hoverlabel: { align: "left", bgcolor: "var(--card)", bordercolor: "var(--edge)", font: { color: "var(--ink)", family: "var(--sans)" } },
  modebar: { bgcolor: "rgba(0,0,0,0)", color: "var(--muted)", activecolor: "var(--accent)" },
  xaxis: AXIS,
  yaxis: AXIS,
  scene: { xaxis: WALL, yaxis: WALL, zaxis: WALL, aspectmode: "cube", camera: { eye: { x: 1.1, y: 1.1, z: 0.7 } } },
};

const config = ({ scene, meta }) => ({
  responsive: true,
  displaylogo: false,
  showTips: false,
  // By default, a double click on an unzoomed chart would drop the range that the server chose.
  doubleClick: "reset",
  // Otherwise the toolbar offers to upload the chart to another host.
  showSendToCloud: false,
  displayModeBar: meta?.lasso ? true : meta?.ticks ? false : "hover",
  modeBarButtons: [scene ? ["orbitRotation", "pan3d", "zoom3d", "resetCameraDefault3d"]
    : ["zoom2d", "pan2d", ...(meta?.lasso ? ["lasso2d"] : []), "zoomIn2d", "zoomOut2d", "resetScale2d"]],
});

// Only colours and fonts resolve CSS variables, so a word spelt "var(--ink)" is left alone.
const themed = (chart, element) => {
  const style = getComputedStyle(element);
  const resolve = (value) => Array.isArray(value) ? value.map(resolve)
    : value?.replace?.(/^var\((--[\w-]+)\)$/, (_, name) => style.getPropertyValue(name).trim()) ?? value;
  const parse = (json) => JSON.parse(json, (key, value) => (/color|family/.test(key) ? resolve(value) : value));
  const figure = parse(figures.get(chart));
  // A constant revision keeps the reader's zoom while the data grows.
  figure.layout = { template: { layout: parse(JSON.stringify(THEME)) }, uirevision: 1, meta: {}, ...figure.layout };
  // A trace's number tells which one the legend has hidden, also where a map draws it in two parts.
  figure.data.forEach((trace, number) => { trace.meta = number; });
  return figure;
};

// Plotly draws every tick label of a heat map, even on top of each other. So we fit the type to the
// cells, and hide it where it would be too small to read. A saved file is made large enough for it.
const fitTicks = (figure, { width, height }) => {
  const { xaxis, yaxis, meta } = figure.layout;
  if (!meta.side) return figure;
  const longest = Math.max(...yaxis.ticktext.map((text) => measure(text, { ...figure.layout.template.layout.font, size: 1 }).width));
  const cell = (size) => Math.min(width - 120 - longest * size, height - 60 - longest * size) / yaxis.ticktext.length;
  const size = [12, 11, 10, 9, 8].find((each) => cell(each) >= 1.2 * each);
  for (const axis of [xaxis, yaxis]) Object.assign(axis, size ? { tickfont: { size } } : { showticklabels: false });
  if (cell(size) < 2 * size) xaxis.tickangle = -90;
  return figure;
};

// Each point's custom data is the address of the view behind it, or blank if there is none.
const openOnClick = (chart) => {
  chart.removeAllListeners("plotly_click");
  chart.on("plotly_click", ({ points: [{ customdata: url }] }) => url && htmx.ajax("GET", url, { target: "#tab", push: url }));
};

const draw = async (chart) => {
  await plotly();
  if (!chart.isConnected) return;
  const figure = themed(chart, chart);
  if (figure.layout.meta.height) chart.style.height = `${figure.layout.meta.height}px`;
  fitTicks(figure, chart.getBoundingClientRect());
  const { wordUrl: isMap, dots } = figure.layout.meta;
  await Plotly.react(chart, isMap ? forScreen(figure) : dots ? withoutDots(figure) : figure.data, figure.layout, config(figure.layout));
  if (isMap) await attachMap(chart, figure);
  if (dots) await attachDocuments(chart);
  if (figure.layout.meta.ticks) attachTicks(chart);
  if (figure.layout.meta.opens) openOnClick(chart);
};

const drawWithin = (root) => {
  for (const carrier of root.querySelectorAll("[data-figure]")) {
    const chart = document.getElementById(carrier.dataset.chart);
    if (!chart || carrier.closest("[data-step][hidden]") || figures.get(chart) === carrier.dataset.figure) continue;
    figures.set(chart, carrier.dataset.figure);
    draw(chart);
  }
};

drawWithin(document);
document.addEventListener("htmx:load", ({ target }) => drawWithin(target));
// Moving a slider shows the sibling figure whose `data-step` equals its value.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.steps) return;
  for (const step of target.parentElement.querySelectorAll("[data-step]")) step.hidden = step.dataset.step !== target.value;
  drawWithin(target.parentElement);
});
document.addEventListener("click", ({ target: { dataset } }) => {
  const chart = dataset?.save && document.getElementById(dataset.of);
  if (chart?.data) save(chart, dataset.save, (paper, size) => fitTicks(themed(chart, paper), size));
});
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
  if (figures.has(target)) window.Plotly?.purge(target);
});
const drawAgain = () => {
  for (const chart of document.querySelectorAll(".chart")) if (figures.has(chart)) draw(chart);
};
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAgain);
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    document.body.classList.toggle("in-light", name === "beforeprint");
    drawAgain();
  });
}
