// The map of documents. Plotly draws its axes, names and legend. The dots are fetched, and painted
// pixel by pixel on a canvas, which is quick enough to redraw 100,000 of them while the map moves.
import { addCanvas, inside } from "./maps.js";
import { keepViewInAddress } from "./viewpoint.js";

// How far from a dot the pointer may be, and how far a click may move, in pixels.
const REACH = 10;
const LONGEST_CLICK = 4;
const POINTING_MS = 60;
const SCALE_STEPS = 64;
const maps = new WeakMap();

// Plotly gets each trace without its points, for the legend and the colour bar.
export const withoutDots = ({ data }) => data.map((trace) => {
  const levels = trace.marker.colorscale && [Math.min(...trace.marker.color), Math.max(...trace.marker.color)];
  const marker = { ...trace.marker, symbol: "circle", ...(levels && { color: levels }) };
  return { ...trace, x: [null, null], y: [null, null], marker };
});

// The file is described in analyses/documents/figures.py.
const fetchDots = async (url) => {
  const response = await fetch(url);
  const bytes = response.status === 200 ? await response.arrayBuffer() : new ArrayBuffer(0);
  const fields = ["x", "y", "shade", "position", "length", "document", "cluster"];
  const count = bytes.byteLength / (4 * fields.length);
  return Object.fromEntries(fields.map((name, n) => [name, new (n < 3 ? Float32Array : Uint32Array)(bytes, 4 * n * count, count)]));
};

// The red, green and blue of so many steps along some [place, colour] stops.
const colours = (stops, steps) => {
  const pen = new OffscreenCanvas(steps, 1).getContext("2d");
  pen.fillStyle = pen.createLinearGradient(0, 0, steps, 0);
  for (const [place, colour] of stops) pen.fillStyle.addColorStop(place, colour);
  pen.fillRect(0, 0, steps, 1);
  const { data } = pen.getImageData(0, 0, steps, 1);
  return Array.from({ length: steps }, (_, n) => data.slice(4 * n, 4 * n + 3));
};

// Each dot's colour, or false if the legend has hidden it.
const coloursOf = (chart, { shade }) => {
  const plain = (colour) => colours([[0, colour]], 1)[0];
  const blank = plain(getComputedStyle(chart).getPropertyValue("--edge"));
  const scaled = chart.data.find(({ marker }) => marker.colorscale)?.marker;
  if (scaled) {
    const [steps, [low, high]] = [colours(scaled.colorscale, SCALE_STEPS), scaled.color];
    const step = (level) => Math.round((SCALE_STEPS - 1) * Math.min(1, Math.max(0, (level - low) / (high - low))));
    return Array.from(shade, (level) => steps[step(level)] ?? blank);
  }
  const ofTrace = chart.data.map(({ marker, visible }) => visible !== "legendonly" && plain(marker.color));
  return Array.from(shade, (number) => ofTrace[number] ?? blank);
};

// Where the axes are in the chart, and the pixel of a place within them.
const viewOf = ({ _fullLayout: { xaxis, yaxis } }) => {
  const [[west, east], [south, north]] = [xaxis.range, yaxis.range];
  const [width, height] = [xaxis._length, yaxis._length];
  const [across, down] = [width / (east - west), height / (south - north)];
  return { left: xaxis._offset, top: yaxis._offset, width, height, x: (x) => (x - west) * across, y: (y) => (y - north) * down };
};

// Lays a disc with a soft edge over what the image has.
const stamp = ({ data, width, height }, x, y, radius, colour, opacity) => {
  for (let row = Math.max(0, Math.round(y - radius)); row <= Math.min(height - 1, y + radius + 0.5); row++) {
    for (let column = Math.max(0, Math.round(x - radius)); column <= Math.min(width - 1, x + radius + 0.5); column++) {
      const cover = opacity * Math.min(1, radius + 0.5 - Math.sqrt((column - x) ** 2 + (row - y) ** 2));
      if (cover <= 0) continue;
      const at = 4 * (row * width + column);
      const alpha = cover + (data[at + 3] / 255) * (1 - cover);
      for (let part = 0; part < 3; part++) data[at + part] += ((colour[part] - data[at + part]) * cover) / alpha;
      data[at + 3] = 255 * alpha;
    }
  }
};

const paint = (chart) => {
  const { dots, canvas, painted, caught } = maps.get(chart);
  const [view, ratio] = [viewOf(chart), devicePixelRatio];
  const [width, height] = [Math.round(view.width * ratio), Math.round(view.height * ratio)];
  if (!(width > 0 && height > 0)) return;
  const seen = [];
  for (let n = 0; n < dots.x.length; n++) {
    const x = view.x(dots.x[n]);
    const y = view.y(dots.y[n]);
    if (painted[n] && x >= 0 && y >= 0 && x < view.width && y < view.height) seen.push(n);
  }
  // The fewer dots are in view, the larger they are.
  const radius = ratio * Math.min(3.5, Math.max(0.7, 0.22 * Math.sqrt((view.width * view.height) / seen.length)));
  const image = new ImageData(width, height);
  const pixels = { data: image.data, width, height };
  for (const n of seen) stamp(pixels, view.x(dots.x[n]) * ratio, view.y(dots.y[n]) * ratio, radius, painted[n], caught && !caught[n] ? 0.12 : 0.8);
  Object.assign(canvas, { width, height });
  canvas.style.cssText = `left:${view.left}px;top:${view.top}px;width:${view.width}px`;
  canvas.getContext("2d").putImageData(image, 0, 0);
};

const dotAt = (chart, { x, y, target }) => {
  if (target.closest(".legend, .modebar")) return undefined;
  const [{ dots, painted }, view, box] = [maps.get(chart), viewOf(chart), chart.getBoundingClientRect()];
  const [across, down] = [x - box.left - view.left, y - box.top - view.top];
  let [nearest, least] = [undefined, REACH ** 2];
  for (let n = 0; n < dots.x.length; n++) {
    const distance = (view.x(dots.x[n]) - across) ** 2 + (view.y(dots.y[n]) - down) ** 2;
    if (distance < least && painted[n]) [nearest, least] = [n, distance];
  }
  return nearest;
};

const textOf = async (chart, n) => {
  const { dots } = maps.get(chart);
  const response = await fetch(`${chart.parentElement.dataset.passage}&position=${dots.position[n]}&length=${dots.length[n]}`);
  return response.ok ? (await response.json()).text : "";
};

// Offers to move or label the documents of the dots that `holds` picks. Without it, withdraws the offer.
const offer = async (chart, holds) => {
  const map = maps.get(chart);
  const picked = holds ? map.painted.flatMap((colour, n) => (colour && holds(n) ? [n] : [])) : [];
  map.caught = picked.length > 1 && new Uint8Array(map.painted.length);
  if (map.caught) for (const n of picked) map.caught[n] = 1;
  paint(chart);
  const form = document.getElementById("caught");
  if (!form) return;
  const numbers = [...new Set(picked.map((n) => map.dots.document[n]))];
  const counted = `${numbers.length.toLocaleString("en")} document${numbers.length === 1 ? "" : "s"}`;
  form.querySelector("[data-caught]").textContent = picked.length === 1 ? await textOf(chart, picked[0]) : `The lasso holds ${counted}.`;
  form.elements.documents.value = numbers.join(" ");
  document.getElementById("caught-saved").replaceChildren();
  form.hidden = !numbers.length;
  form.scrollIntoView({ block: "nearest" });
};

const followPointer = (chart) => {
  const make = (name, properties) => Object.assign(document.createElement(name), properties);
  const tip = chart.appendChild(make("div", { className: "tip passage", hidden: true }));
  const [text, about] = ["word", "quiet"].map((className) => tip.appendChild(make("p", { className, dir: "auto" })));
  let [pointed, waiting] = [];
  const show = async (n, { x, y }) => {
    const found = await textOf(chart, n);
    if (n !== pointed || !chart.isConnected) return;
    const [{ dots }, box] = [maps.get(chart), chart.getBoundingClientRect()];
    text.textContent = found;
    about.textContent = `${document.getElementById("theme-names").options[dots.cluster[n] - 1].value} · no. ${dots.document[n]}`;
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(x - box.left + 12, box.width - tip.offsetWidth))}px`;
    tip.style.top = `${y - box.top + (y + tip.offsetHeight + 16 < box.bottom ? 16 : -8 - tip.offsetHeight)}px`;
  };
  const point = (n, event) => {
    if (n === pointed) return;
    [pointed, tip.hidden] = [n, true];
    clearTimeout(waiting);
    if (n !== undefined) waiting = setTimeout(show, POINTING_MS, n, event);
  };
  chart.addEventListener("pointermove", (event) => point(event.buttons ? undefined : dotAt(chart, event), event), true);
  chart.addEventListener("pointerleave", () => point(undefined));
  chart.addEventListener("pointerdown", (press) => {
    const n = dotAt(chart, press);
    // Plotly covers the page during a press, so the release does not reach the chart.
    document.addEventListener("pointerup", ({ x, y }) => {
      if (n !== undefined && Math.hypot(x - press.x, y - press.y) <= LONGEST_CLICK) offer(chart, (each) => each === n);
    }, { capture: true, once: true });
  }, true);
};

export const attachDocuments = async (chart) => {
  const dots = maps.get(chart)?.dots ?? await fetchDots(chart.parentElement.dataset.dots);
  if (!chart.isConnected) return;
  await keepViewInAddress(chart);
  const known = maps.get(chart);
  const map = Object.assign(known ?? { dots, canvas: addCanvas(chart) }, { painted: coloursOf(chart, dots) });
  maps.set(chart, map);
  paint(chart);
  if (known) return;
  chart.on("plotly_restyle", () => { map.painted = coloursOf(chart, dots); paint(chart); });
  chart.on("plotly_afterplot", () => paint(chart));
  // Dragging out a box to zoom to sends this event too, but moves nothing.
  chart.on("plotly_relayouting", () => chart._fullLayout.dragmode === "zoom" || paint(chart));
  chart.on("plotly_selected", (event) => event?.lassoPoints && offer(chart, (n) => inside(dots.x[n], dots.y[n], event.lassoPoints)));
  chart.on("plotly_deselect", () => offer(chart));
  followPointer(chart);
};

// The list of themes is far below the place where one opens.
let opened;
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.matches("#tab, #answer")) return;
  const theme = document.getElementById("open-theme");
  if (theme && theme.dataset.theme !== opened) theme.scrollIntoView({ block: "center" });
  opened = theme?.dataset.theme;
});
