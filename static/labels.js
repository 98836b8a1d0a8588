// Draws the labels of a map of words. The screen and the saved file both get them from here.
import { place } from "./placement.js";
import { lettering, measure, svg } from "./svg.js";

// The type size of an ordinary word, as in blocks/charts.py. Words in larger type always get a label.
const USUAL_SIZE = 13;
// So do the first words of each group in the legend, even if it lies in the middle of a crowd.
const REQUIRED_OF_A_GROUP = 2;
// How far each of Plotly's symbols reaches from its centre, as a share of the marker's size.
const REACH = { diamond: 0.65, cross: 0.6 };

// Every point as { trace, index, word }: words in larger type first, then the commoner ones.
export const pointsOf = ({ data, layout }) => {
  const rank = new Map(layout.meta.order?.map((word, place) => [word, place]));
  const order = ({ trace, index, word }) => (rank.get(word) ?? rank.size + index) - 1e6 * (trace.textfont?.size ?? 0);
  return data.filter((trace) => trace.marker)
    .flatMap((trace) => trace.x.map((_, index) => ({ trace, index, word: trace.customdata?.[index] })))
    .sort((a, b) => order(a) - order(b));
};

const labelOf = ({ word, index, trace: { textfont, showlegend } }) => {
  const { width, fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = measure(word, textfont);
  const required = textfont.size > USUAL_SIZE || (showlegend && index < REQUIRED_OF_A_GROUP);
  return { width, ascent, height: ascent + descent, required };
};

const drawn = ({ marker: { point, label }, box, across, leader, plate }, colours) => {
  // The text is anchored on its marker's side, so that a wider font on another computer grows away
  // from the marker.
  const text = svg("text", {
    x: box.left + ((1 - across) * label.width) / 2, y: box.top + label.ascent,
    "text-anchor": ["end", "middle", "start"][across + 1], ...lettering(point.trace.textfont),
  }, point.word);
  const parts = [text];
  if (plate) parts.unshift(svg("rect", { x: box.left - 1, y: box.top, width: label.width + 2, height: label.height, rx: 3, fill: colours.plate }));
  if (!leader) return [svg("g", { class: "textpoint" }, ...parts)];
  const [from, to] = leader;
  const { size, color } = point.trace.textfont;
  const stroke = size > USUAL_SIZE ? color : colours.leader;
  const line = svg("line", { class: "leader", x1: from.x, y1: from.y, x2: to.x, y2: to.y, stroke, "stroke-width": 0.75 });
  return [line, svg("g", { class: "textpoint" }, ...parts)];
};

const zeroLines = ({ xaxis, yaxis }) => (xaxis?.zeroline ? [{ x: xaxis.range, y: [0, 0] }, { x: [0, 0], y: yaxis.range }] : []);

// `view` is { frame, pixel, covered }, where `pixel(trace, index)` says where a point is drawn.
// The colours come from the styles of `element`. Returns the SVG `layer`, and for hit tests the
// `markers` and the labels' `spots`.
export const labelLayer = ({ data, layout }, points, view, element) => {
  const markers = points.filter(({ trace }) => trace.visible !== "legendonly").map((point) => {
    const { size, symbol, line } = point.trace.marker;
    const radius = size * (REACH[symbol] ?? 0.5) + (line?.width ?? 0) / 2;
    if (point.word !== undefined) point.label ??= labelOf(point);
    return { ...view.pixel(point.trace, point.index), radius, point, label: point.label };
  });
  const lines = [...data.filter((trace) => trace.mode === "lines"), ...zeroLines(layout)]
    .flatMap((trace) => trace.x.slice(1).map((_, index) => [view.pixel(trace, index), view.pixel(trace, index + 1)]));
  const style = getComputedStyle(element);
  const colours = { leader: style.getPropertyValue("--edge"), plate: style.getPropertyValue("--card") };
  const spots = place({ ...view, markers, lines });
  return { layer: svg("g", { class: "labels" }, ...spots.flatMap((spot) => drawn(spot, colours))), markers, spots };
};

export const flatView = ({ _fullLayout: { xaxis, yaxis } }) => ({
  frame: { left: xaxis._offset, top: yaxis._offset, right: xaxis._offset + xaxis._length, bottom: yaxis._offset + yaxis._length },
  pixel: ({ x, y }, index) => ({ x: xaxis._offset + xaxis.l2p(x[index]), y: yaxis._offset + yaxis.l2p(y[index]) }),
});

// This is the projection that Plotly uses for annotations in 3D. The matrices are column-major.
export const sceneView = ({ _fullLayout: { scene, _size: { l, t, w, h } } }) => {
  const { dataScale, glplot: { cameraParams: { model, view, projection } } } = scene._scene;
  const times = (vector, matrix) => vector.map((_, row) => vector.reduce((sum, part, column) => sum + matrix[4 * column + row] * part, 0));
  const pixel = (trace, index) => {
    const position = [..."xyz"].map((axis, n) => trace[axis][index] * dataScale[n]);
    const [x, y, , depth] = [model, view, projection].reduce(times, [...position, 1]);
    // A point behind the camera is not drawn.
    return depth > 0 ? { x: l + (w * (1 + x / depth)) / 2, y: t + (h * (1 - y / depth)) / 2 } : { x: -1e6, y: -1e6 };
  };
  return { frame: { left: l, top: t, right: l + w, bottom: t + h }, pixel };
};
