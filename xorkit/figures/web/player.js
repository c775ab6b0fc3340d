// Plays back a search. DATA holds one entry per frame in each of its lists of measurements.

const slider = byId("frame"), last = DATA.evaluations.length - 1;
const N = DATA.inputs[0].length, H = DATA.hidden;
const sigmoid = (z) => 1 / (1 + Math.exp(-z));
let timer = null;

/** The genome as two layers of units, each unit a list of weights and then its bias. */
const layers = (w) => [
  Array.from({ length: H }, (_, j) => w.slice(j * (N + 1), (j + 1) * (N + 1))),
  [w.slice(H * (N + 1))],
];
const output = (net, x) => net.reduce((a, units) => units.map((u) => sigmoid(dot(a, u) + u.at(-1))), x)[0];

function drawErrors(frame) {
  const log = (e) => Math.log10(Math.max(e, 1e-300));
  const best = DATA.best.map(log), median = DATA.median.map(log);
  const y = [Math.floor(Math.min(...best, log(DATA.optimum || 1))), Math.max(...median, 0) + 0.3];
  const x = [0, DATA.evaluations[last]], now = DATA.evaluations[frame];
  const plot = axes("errors", { x, y, xLabel: "evaluations", yLabel: "error E", log: true });
  for (const at of DATA.restarts) plot.line([at, at], y, "faint", 1, [2, 3]);
  if (DATA.optimum) plot.line(x, [log(DATA.optimum), log(DATA.optimum)], "green", 1.5, [6, 4]);
  for (const [values, name] of [[median, "purple"], [best, "ink"]]) {
    plot.pen.globalAlpha = 0.2;
    plot.line(DATA.evaluations, values, name);
    plot.pen.globalAlpha = 1;
    plot.line(DATA.evaluations.slice(0, frame + 1), values, name);
  }
  plot.disc(plot.px(now), plot.py(best[frame]), 4, "ink", "paper");
}

function drawSurface(net) {
  const range = [Math.min(...DATA.inputs.flat()) - 0.3, Math.max(...DATA.inputs.flat()) + 0.3];
  const plot = axes("surface", { x: range, y: range, xLabel: "x₁", yLabel: N > 1 ? "x₂" : "", square: true });
  const cells = 60, step = (range[1] - range[0]) / cells, shades = [colour("orange"), colour("blue")];
  const at = (i) => range[0] + i * step, px = (i) => Math.round(plot.px(at(i))), py = (j) => Math.round(plot.py(at(j)));
  for (let i = 0; i < cells; i++) {
    for (let j = 0; j < cells; j++) {
      const value = output(net, [at(i + 0.5), at(j + 0.5), ...Array(N).fill(0)].slice(0, N));
      Object.assign(plot.pen, { fillStyle: shades[+(value > 0.5)], globalAlpha: 0.9 * Math.abs(value - 0.5) });
      plot.pen.fillRect(px(i), py(j + 1), px(i + 1) - px(i), py(j) - py(j + 1));
    }
  }
  plot.pen.globalAlpha = 1;
  DATA.inputs.forEach((x, i) => x.slice(2).some(Boolean) || plot.mark(x[0], x[1] ?? 0, DATA.targets[i] > 0.5));
}

function drawNetwork(net) {
  const s = sheet("network"), sizes = [N, H, 1], small = N <= 3 && H <= 3;
  const at = (layer, i) => [24 + (layer * (s.width - 48)) / 2, ((i + 0.5) * (s.height - 20)) / sizes[layer]];
  const edges = net.flatMap((units, layer) =>
    units.flatMap((u, j) => u.slice(0, -1).map((w, i) => [at(layer, i), at(layer + 1, j), w])));
  for (const [a, b, w] of edges) {
    s.stroke([a, b], w > 0 ? "blue" : "orange", 0.3 + (3 * Math.abs(w)) / DATA.bound, w > 0 ? [] : [6, 3]);
  }
  for (const [a, b, w] of small ? edges : []) {
    s.text(minus(w.toFixed(1)), 0.67 * a[0] + 0.33 * b[0], 0.67 * a[1] + 0.33 * b[1]);
  }
  sizes.forEach((size, layer) => {
    for (let i = 0; i < size; i++) {
      s.disc(...at(layer, i), small ? 20 : 3, "paper", "ink");
      if (small) s.text(layer ? minus(net[layer - 1][i].at(-1).toFixed(1)) : `x${"₁₂₃"[i]}`, ...at(layer, i));
    }
  });
}

function draw() {
  const frame = +slider.value, net = layers(DATA.weights[frame]);
  drawErrors(frame);
  drawSurface(net);
  drawNetwork(net);
  byId("status").textContent = `Evaluation ${DATA.evaluations[frame].toLocaleString("en")}, ` +
    `attempt ${DATA.restart[frame] + 1}. Least error so far: ${DATA.error[frame].toPrecision(4)}.`;
  const lines = DATA.inputs.map((x, i) => `(${x.join(", ")}) → ${DATA.targets[i]}: ${output(net, x).toFixed(3)}`);
  if (DATA.cases > lines.length) lines.push(`and ${DATA.cases - lines.length} more cases`);
  byId("outputs").replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("span"), { textContent })));
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function seek(frame) {
  slider.value = frame;
  draw();
}

function toggle() {
  if (timer !== null) return pause();
  if (+slider.value === last) seek(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => (+slider.value < last ? seek(+slider.value + 1) : pause()), 50);
}

byId("play").addEventListener("click", toggle);
slider.addEventListener("input", () => { pause(); draw(); });
document.addEventListener("keydown", (event) => {
  const frame = { ArrowLeft: slider.value - 1, ArrowRight: +slider.value + 1, Home: 0, End: last }[event.key];
  if (frame !== undefined) {
    pause();
    seek(frame);
  } else if (event.key === " " && event.target !== byId("play")) toggle();
  else return;
  event.preventDefault();
});
if (N > 2) byId("slice").textContent += ", other inputs at 0";
if (!DATA.optimum) byId("optimum").remove();
Object.assign(slider, { max: last, value: last });
start(draw);
