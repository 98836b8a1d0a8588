// Saves a figure as SVG or PNG, under a title that lets the file stand on its own.
import { flatView, labelLayer, pointsOf } from "./labels.js";
import { lettering, measure, svg } from "./svg.js";

const PADDING = 14;
const PNG_SCALE = 2;
// How much of each goes into a file's name, which then stays under the usual limit of 255 bytes.
const MOST_BYTES = { title: 120, name: 60 };

// A 3D scene would be saved as a bitmap, so it is flattened along the camera's line of sight.
const flattened = ({ data, layout }, { eye, up, center }) => {
  const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
  const unit = (v) => v.map((part) => part / Math.hypot(...v));
  const sight = [..."xyz"].map((axis) => center[axis] - eye[axis]);
  const right = unit(cross(sight, [up.x, up.y, up.z]));
  const along = (trace, direction) => trace.x.map((_, i) => [..."xyz"].reduce((sum, axis, n) => {
    const [low, high] = layout.scene[`${axis}axis`].range;
    return sum + (direction[n] * (trace[axis][i] - (low + high) / 2)) / (high - low);
  }, 0));
  const flat = [...namedAxes(layout), ...data].map((trace) => ({
    ...trace, type: "scatter", z: undefined, x: along(trace, right), y: along(trace, unit(cross(right, sight))),
  }));
  const axis = (name) => {
    const values = flat.flatMap((trace) => trace[name]);
    return { visible: false, range: [Math.min(...values) - 0.08, Math.max(...values) + 0.08] };
  };
  const { scene, ...rest } = layout;
  return { data: flat, layout: { ...rest, xaxis: axis("x"), yaxis: axis("y") } };
};

// Flattening loses a scene's walls, so each axis that has a name becomes a line through zero, with
// the name at its positive end.
const namedAxes = ({ scene, meta, template: { layout: { font } } }) => (meta.axes ?? []).flatMap((name, n) => {
  const at = (values) => Object.fromEntries([..."xyz"].map((axis, m) => [axis, values.map((value) => (m === n ? value : 0))]));
  const [low, high] = scene[`${"xyz"[n]}axis`].range;
  return [
    { ...at([low, high]), mode: "lines", line: { color: font.color, width: 0.75 }, showlegend: false },
    { ...at([high]), mode: "markers", marker: { color: font.color, size: 2 }, customdata: [name], textfont: { ...font, size: 14 }, showlegend: false },
  ];
});

// The figure as it is on the screen now: its zoom or camera, and the groups that are switched on.
const asSeen = (chart, { data, layout }) => {
  const hidden = new Set(chart.data.filter((trace) => trace.visible === "legendonly").map((trace) => trace.meta));
  const figure = { data: data.filter((trace) => !hidden.has(trace.meta)), layout };
  if (layout.scene) return flattened(figure, chart._fullLayout.scene.camera);
  for (const axis of ["xaxis", "yaxis"]) {
    const { range, autorange } = chart.layout[axis] ?? {};
    if (layout[axis]) Object.assign(layout[axis], { range }, autorange === false && { autorange });
  }
  return figure;
};

// Says so if the zoom hides a part of the figure, since its title describes the whole.
const zoomOf = (chart, { data, layout }) => {
  if (layout.scene) return [];
  const isMoved = (axis) => (layout[axis]?.range ? String(layout[axis].range) !== String(chart.layout[axis].range) : chart.layout[axis]?.autorange === false);
  if (!layout.meta.wordUrl) return ["xaxis", "yaxis"].some(isMoved) ? ["zoomed"] : [];
  const within = (value, { range: [low, high] }) => low <= value && value <= high;
  const seen = data.filter((trace) => trace.customdata)
    .flatMap((trace) => trace.x.map((x, n) => within(x, chart.layout.xaxis) && within(trace.y[n], chart.layout.yaxis)));
  const [shown, all] = [seen.filter(Boolean), seen].map(({ length }) => length.toLocaleString("en"));
  return shown === all ? [] : [`zoomed in on ${shown} of the ${all} words`];
};

// The legend and the axes decide where the points fall, so the figure is first laid out off screen.
// One point of each trace is enough for that.
const labelsFor = async (figure, size, paper) => {
  const data = figure.data.map((trace) => ({ ...trace, x: trace.x.slice(0, 1), y: trace.y.slice(0, 1) }));
  await Plotly.newPlot(paper, data, { ...structuredClone(figure.layout), ...size }, { staticPlot: true });
  const { layer } = labelLayer(figure, pointsOf(figure), flatView(paper), paper);
  Plotly.purge(paper);
  return layer;
};

const wrapped = (text, font, width) => {
  const lines = [""];
  // A long run without spaces, as in Chinese, is broken too.
  for (const piece of text.match(/\S{1,30}\s*/gu) ?? []) {
    if (measure(lines.at(-1) + piece, font).width > width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => ({ text: line.trim(), font }));
};

// The title says what was drawn and how. The line under it says from which vectors.
const headingOf = (chart, { meta }, zoom) => {
  const name = chart.closest("[data-name]")?.dataset.name ?? document.querySelector("h1").textContent.trim();
  const facts = meta.facts ?? JSON.parse(chart.closest("[data-facts]")?.dataset.facts ?? "[]");
  return { name, title: meta.title ?? chart.ariaLabel, caption: meta.caption, source: [name, ...facts.filter((fact) => !name.includes(fact)), ...zoom].join(" · ") };
};

const titled = (drawing, { title, source, caption }, size, paper) => {
  const style = getComputedStyle(paper);
  const [family, ink, muted] = ["--sans", "--ink", "--muted"].map((name) => style.getPropertyValue(name));
  const width = size.width + 2 * PADDING;
  let y = PADDING;
  const lines = [
    ...wrapped(title, { family, size: 15, weight: 600, color: ink }, size.width),
    ...wrapped(source, { family, size: 12, color: muted }, size.width),
    ...(caption ? wrapped(caption, { family, size: 11, color: muted }, size.width) : []),
  ].map(({ text, font }) => {
    y += font.size * 1.5;
    return svg("text", { x: PADDING, y: y - font.size * 0.5, ...lettering(font) }, text);
  });
  const height = Math.ceil(y) + size.height + PADDING;
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("title", {}, title),
    svg("rect", { width, height, fill: "#fff" }),
    svg("g", { class: "heading" }, ...lines),
    svg("g", { transform: `translate(${PADDING} ${Math.ceil(y)})` }, ...drawing));
};

// Two figures can have one title, such as two zooms of a map, so a name ends in a fingerprint.
const fileName = ({ title, name }, figure) => {
  const slug = (text, bytes) => {
    const whole = (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
    const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(bytes));
    return read < whole.length ? whole.slice(0, read).replace(/-[^-]*$/, "") : whole;
  };
  const content = JSON.stringify([figure.data, figure.layout.xaxis, figure.layout.yaxis]);
  const hash = [...content].reduce((sum, character) => (sum * 31 + character.codePointAt(0)) % 36 ** 4, 0);
  return [slug(title, MOST_BYTES.title), slug(name, MOST_BYTES.name), hash.toString(36).padStart(4, "0")].filter(Boolean).join("_");
};

const asPng = async (address) => {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
};

// `figureFor(element, size)` gives the chart's figure in that element's colours. A file is always
// on white, to suit a paper or a slide, and is no smaller for having been saved on a phone.
export const save = async (chart, format, figureFor) => {
  const paper = document.body.appendChild(Object.assign(document.createElement("div"), { className: "on-paper" }));
  try {
    const { wordUrl, side = 0 } = chart.layout.meta ?? {};
    const size = { width: Math.max(chart.clientWidth, 800, side), height: Math.max(chart.clientHeight, wordUrl ? 540 : 420, side) };
    const whole = figureFor(paper, size);
    const zoom = zoomOf(chart, whole);
    const figure = asSeen(chart, whole);
    const plotted = await Plotly.toImage(figure, { format: "svg", ...size, imageDataOnly: true });
    // XML cannot hold control characters, which a word from an imported file may contain.
    const legal = (xml) => xml.replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd");
    const drawing = [...new DOMParser().parseFromString(legal(plotted), "image/svg+xml").documentElement.children];
    if (wordUrl) drawing.push(await labelsFor(figure, size, paper));
    const heading = headingOf(chart, figure.layout, zoom);
    const xml = legal(new XMLSerializer().serializeToString(titled(drawing, heading, size, paper)));
    const address = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(xml)}`;
    const href = format === "png" ? await asPng(address) : address;
    Object.assign(document.createElement("a"), { href, download: `${fileName(heading, figure)}.${format}` }).click();
  } finally {
    paper.remove();
  }
};
