// Draws the figures that the server sends as data, in the page's own colours.
(() => {
  const source = document.currentScript.dataset.plotly;
  const figures = new WeakMap();
  let loading;

  // plotly.js is large, so only pages with a chart fetch it.
  const plotly = () => (loading ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
  }));

  const AXIS = {
    gridcolor: "var(--rule)", linecolor: "var(--rule)", zeroline: false, automargin: true,
    ticklabelstandoff: 5, title: { standoff: 10 },
  };
  const THEME = {
    font: { family: "var(--sans)", color: "var(--muted)", size: 12 },
    colorway: ["var(--accent)", "var(--contrast)"],
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    margin: { l: 10, r: 12, t: 12, b: 10 },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "var(--card)", bordercolor: "var(--edge)", font: { color: "var(--ink)", family: "var(--sans)" } },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "var(--muted)", activecolor: "var(--accent)" },
    xaxis: AXIS,
    yaxis: AXIS,
  };
  const CONFIG = {
    responsive: true,
    displaylogo: false,
    showTips: false,
    // Otherwise the toolbar offers to upload the chart to another host.
    showSendToCloud: false,
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
  };

  // Only colours and fonts are looked up, so a word that reads "var(--ink)" stays a word.
  const themed = (json) => {
    const style = getComputedStyle(document.documentElement);
    const resolve = (value) => Array.isArray(value) ? value.map(resolve)
      : value.replace?.(/^var\((--[\w-]+)\)$/, (_, name) => style.getPropertyValue(name).trim()) ?? value;
    return JSON.parse(json, (key, value) => (/color|family/.test(key) ? resolve(value) : value));
  };

  // Labels as many points as fit without overlap: the last traces first, then commoner words.
  // They are traces of their own, because Plotly does not bring back a label that was once empty.
  const placeLabels = (chart) => {
    const { xaxis, yaxis } = chart.layout;
    const pixel = (value, [low, high], length) => ((value - low) / (high - low)) * length;
    const taken = [];
    const fits = (trace, i) => {
      const word = trace.customdata[i];
      const x = pixel(trace.x[i], xaxis.range, chart.clientWidth);
      const y = pixel(trace.y[i], yaxis.range, chart.clientHeight);
      const width = word.length * trace.textfont.size * (/[\u2e80-\ud7ff]/.test(word) ? 0.55 : 0.29) + 3;
      const height = trace.textfont.size * 0.66;
      const inside = x > width && x < chart.clientWidth - width && y > 0 && y < chart.clientHeight - 24;
      const clashes = (box) => Math.abs(box.x - x) < box.width + width && Math.abs(box.y - y) < box.height + height;
      return inside && !taken.some(clashes) && taken.push({ x, y, width, height });
    };
    const points = chart.data.filter((trace) => trace.mode === "markers");
    const labels = [...points].reverse().map((trace) => {
      const shown = [...trace.x.keys()].filter((i) => fits(trace, i));
      const [x, y, text] = [trace.x, trace.y, trace.hovertext].map((all) => shown.map((i) => all[i]));
      return { x, y, text, textfont: trace.textfont, mode: "text", textposition: "top center", hoverinfo: "skip" };
    });
    return Plotly.react(chart, [...points, ...labels], chart.layout, CONFIG);
  };

  const draw = async (chart) => {
    await plotly();
    if (!chart.isConnected) return;
    const { data, layout } = themed(figures.get(chart));
    const first = !chart.data;
    const template = { layout: themed(JSON.stringify(THEME)) };
    // A constant revision keeps the reader's zoom while the data grows.
    await Plotly.react(chart, data, { template, uirevision: 1, ...layout }, CONFIG);
    if (!layout.meta?.labels) return;
    await placeLabels(chart);
    if (!first) return;
    chart.on("plotly_relayout", () => placeLabels(chart));
    chart.on("plotly_click", ({ points: [point] }) => {
      const url = layout.meta.wordUrl + encodeURIComponent(point.customdata);
      htmx.ajax("GET", url, { target: "#tab", push: url });
    });
  };

  document.addEventListener("htmx:load", ({ target }) => {
    for (const carrier of target.querySelectorAll("[data-figure]")) {
      const chart = document.getElementById(carrier.dataset.chart);
      if (!chart || figures.get(chart) === carrier.dataset.figure) continue;
      figures.set(chart, carrier.dataset.figure);
      draw(chart);
    }
  });
  document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
    if (figures.has(target)) window.Plotly?.purge(target);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    for (const chart of document.querySelectorAll(".chart")) if (figures.has(chart)) draw(chart);
  });
})();
