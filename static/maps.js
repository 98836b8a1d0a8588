// Maps of words: keeps their labels up to date, handles the lasso, and paints the dots of large
// maps and 3D maps on a canvas.
import { flatView, labelLayer, pointsOf, sceneView } from "./labels.js";
import { followPointer } from "./pointing.js";
import { keepViewInAddress } from "./viewpoint.js";

// Above this, dots go on a canvas. Plotly's SVG is slow with more, and its WebGL needs eval.
const MOST_IN_SVG = 2000;
// Plotly's symbols at size 2, for the canvas.
const SYMBOLS = {
  circle: "M1 0A1 1 0 1 1-1 0A1 1 0 1 1 1 0",
  square: "M1 1H-1V-1H1Z",
  diamond: "M1.3 0L0 1.3L-1.3 0L0-1.3Z",
  cross: "M1.2 .4H.4V1.2H-.4V.4H-1.2V-.4H-.4V-1.2H.4V-.4H1.2Z",
};
const maps = new WeakMap();

// In 3D Plotly makes its markers from a font, so their size is unknown and labels could not avoid them.
const needsCanvas = ({ data, layout }) => layout.scene || data.reduce((sum, trace) => sum + trace.x.length, 0) > MOST_IN_SVG;

export const forScreen = (figure) => {
  const traces = figure.data.map((trace) => ({ ...trace, hoverinfo: "skip" }));
  if (!needsCanvas(figure)) return traces;
  // Plotly gets each trace without visible markers. A second, empty trace gives it a legend entry.
  return traces.flatMap((trace) => {
    const unseen = trace.z ? { marker: { size: trace.marker.size / 2, opacity: 0 } } : { mode: "none" };
    const grouped = { ...trace, legendgroup: String(trace.meta) };
    return [
      { ...grouped, ...unseen, showlegend: false },
      { ...grouped, x: [null], y: [null], z: trace.z && [null], customdata: undefined, hovertext: undefined },
    ];
  });
};

const paintDots = ({ figure, canvas }, { frame: { left, top, right, bottom }, pixel }) => {
  const ratio = devicePixelRatio;
  Object.assign(canvas, { width: (right - left) * ratio, height: (bottom - top) * ratio });
  canvas.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px`;
  const pen = canvas.getContext("2d");
  for (const trace of figure.data.filter(({ visible }) => visible !== "legendonly")) {
    const { color, opacity, size, symbol = "circle", line } = trace.marker;
    Object.assign(pen, { fillStyle: color, globalAlpha: opacity, strokeStyle: line?.color, lineWidth: (2 * line?.width) / size });
    const [shape, scale] = [new Path2D(SYMBOLS[symbol]), (size * ratio) / 2];
    trace.x.forEach((_, index) => {
      const { x, y } = pixel(trace, index);
      pen.setTransform(scale, 0, 0, scale, (x - left) * ratio, (y - top) * ratio);
      pen.fill(shape);
      if (line) pen.stroke(shape);
    });
  }
};

// The canvas lies over the axes or the scene, and under the labels and tooltips.
export const addCanvas = (chart) => {
  const canvas = Object.assign(document.createElement("canvas"), { className: "dots" });
  chart.querySelector(".gl-container").after(canvas);
  return canvas;
};

const toolbarBox = (chart) => {
  const [bar, { x, y }] = [chart.querySelector(".modebar").getBoundingClientRect(), chart.getBoundingClientRect()];
  return { left: bar.left - x, top: bar.top - y, right: bar.right - x, bottom: bar.bottom - y };
};

const refresh = (chart) => {
  const map = maps.get(chart);
  const { figure, points } = map;
  for (const trace of chart.data) figure.data[trace.meta].visible = trace.visible;
  const view = (figure.layout.scene ? sceneView : flatView)(chart);
  const { layer, ...drawn } = labelLayer(figure, points, { ...view, covered: [toolbarBox(chart)] }, chart);
  map.drawn = { ...drawn, frame: view.frame };
  chart.querySelector(".labels")?.remove();
  chart.querySelector(".infolayer").before(layer);
  if (map.canvas) paintDots(map, view);
};

// The camera glides on after Plotly's last event, so we watch the camera itself.
const followCamera = (chart, seen) => {
  const camera = chart.isConnected && chart._fullLayout?.scene._scene.glplot?.cameraParams;
  if (!camera) return;
  const now = [camera.model, camera.view, camera.projection].flatMap((matrix) => Array.from(matrix, (part) => part.toFixed(3))).join();
  if (now !== seen) refresh(chart);
  requestAnimationFrame(() => followCamera(chart, now));
};

export const inside = (x, y, outline) => outline.x.reduce((within, xi, i) => {
  const [yi, xj, yj] = [outline.y[i], outline.x.at(i - 1), outline.y.at(i - 1)];
  return within !== (yi > y !== yj > y && x < ((xj - xi) * (y - yi)) / (yj - yi) + xi);
}, false);

// A line for each category. Words without one come first, since a category lasts until the next.
const asList = (words, categories) => {
  const lines = new Map([["", []]]);
  for (const word of words) {
    const name = categories.get(word) ?? "";
    if (!lines.has(name)) lines.set(name, []);
    lines.get(name).push(word);
  }
  return [...lines].filter(([, own]) => own.length).map(([name, own]) => `${name && `${name}: `}${own.join(", ")}`).join("\n");
};

const offerList = (chart, outline) => {
  const { figure, points } = maps.get(chart);
  const form = document.getElementById(figure.layout.meta.lasso);
  const field = form.querySelector("textarea");
  const caught = points.filter(({ trace, index }) => trace.visible !== "legendonly" && inside(trace.x[index], trace.y[index], outline));
  const text = asList(caught.map(({ word }) => word), new Map(figure.layout.meta.categories));
  field.value = text.length > field.maxLength ? text.slice(0, text.lastIndexOf(", ", field.maxLength)) : text;
  const cut = field.value.length < text.length ? "; the commonest of them fit a list" : "";
  form.querySelector("label").textContent = `${caught.length.toLocaleString("en")} words in the lasso${cut}`;
  form.hidden = !caught.length;
  form.scrollIntoView({ block: "nearest" });
};

export const attachMap = async (chart, figure) => {
  const known = maps.get(chart);
  await keepViewInAddress(chart);
  const canvas = known?.canvas ?? (needsCanvas(figure) && addCanvas(chart));
  maps.set(chart, { figure, canvas, points: pointsOf(figure) });
  refresh(chart);
  if (known) return;
  chart.on("plotly_afterplot", () => refresh(chart));
  if (figure.layout.scene) followCamera(chart);
  else {
    // Dragging out a box to zoom to sends this event too, but moves nothing.
    chart.on("plotly_relayouting", () => chart._fullLayout.dragmode === "zoom" || refresh(chart));
    chart.on("plotly_selected", (event) => event?.lassoPoints && offerList(chart, event.lassoPoints));
  }
  followPointer(chart, () => maps.get(chart).drawn, figure.layout.meta.wordUrl);
};
