// Draw the history of the players in the page's legend.
"use strict";

const legend = document.querySelector(".legend");
const plot = document.querySelector(".plot");
const spread = document.querySelector("#spread");
let drawing = Promise.resolve();
let embedded;

async function drawNow() {
  const items = [...legend.children];
  const [chart, ...histories] = await Promise.all(
    ["chart", ...items.map((item) => `player-${item.dataset.slug}`)].map(load));
  const spec = structuredClone(chart);
  const parameter = (name) => spec.params.find((candidate) => candidate.name === name);
  const resting = items.length === 1 ? 0 : -1;
  const points = histories.flatMap(({ history: [times, ratings, deviations, days, running] }, line) => times.map(
    (time, at) => ({ line, time, rating: ratings[at], deviation: deviations[at], day: days[at], running: running?.[at] })));
  spec.datasets = { ...spec.datasets, points };
  if (spread) spread.hidden = !points.some(({ line, day }, at) => day === points[at + 1]?.day && line === points[at + 1].line);
  parameter("names").value = items.map((item) => item.querySelector("a").textContent);
  parameter("focus").value = resting;
  items.forEach((item, line) => {
    item.style.setProperty("--line", spec.config.range.category[line]);
    item.onpointerenter = item.onclick = () => embedded?.view.signal("focus", line).runAsync();
    item.onmouseleave = () => embedded?.view.signal("focus", resting).runAsync();
  });
  embedded?.finalize();
  embedded = undefined;
  if (!points.length) {
    plot.textContent = items.length ? "There is no rating to draw yet." : "";
    return;
  }
  {% if not can_draw() %}
  plot.textContent = "There is no chart, as this site was made without vl-convert-python.";
  return;
  {% endif %}
  // With `ast`, Vega interprets its expressions, so the page's policy can forbid eval.
  const { view } = embedded = await vegaEmbed(plot, spec, { renderer: "svg", actions: false, ast: true });
  // A finger never hovers, so a tap shows the value.
  view.addEventListener("click", (event, item) => view.tooltip()(view, event, item, item?.tooltip));
}

// One drawing at a time, so that quick changes end with the last one on show.
function draw() {
  drawing = drawing.then(drawNow).catch((error) => {
    plot.textContent = "The chart did not load.";
    console.error(error);
  });
}

draw();
