// Draws the closed form of xorkit/control/exact.py; the browser tests compare the two.

const SLIDERS = ["slope", "leak", "weight_bound", "depth"];
const decayIntegral = (rate, t) => (rate === 0 ? t : -Math.expm1(-rate * t) / rate);
const grid = (end, count) => Array.from({ length: count }, (_, i) => (end * i) / (count - 1));

function closedForm({ slope, leak, depth, weight_bound: bound }) {
  const P = Math.tanh(slope), Q = Math.tanh(3 * slope), D = (8 * P ** 3) / (1 + 3 * P ** 2);
  const a = [-(P + Q) / D, 2 / D, -2 / D];
  const needed = Math.max(...a.map(Math.abs)) / decayIntegral(leak, depth);
  if (bound < needed) return { regime: "infeasible", needed };
  const parts = a.map((aj) => {
    const level = aj / decayIntegral(2 * leak, depth);
    if (Math.abs(level) <= bound) return { level, at: depth };
    const floor = Math.exp(-leak * depth), b = Math.max(1 - (leak * Math.abs(aj)) / bound, floor);
    const u = b + Math.sqrt((b - floor) * (b + floor));
    return { level: Math.sign(aj) * bound, at: u < 1 ? Math.max(0, depth + Math.log(u) / leak) : 0 };
  });
  const features = DATA.points.map(([x1, x2]) => [1, Math.tanh(slope * (x1 + x2 + 1)), Math.tanh(slope * (x1 + x2 - 1))]);
  const weights = (t) => parts.map(({ level, at }) => level * Math.exp(leak * Math.min(0, t - at)));
  const logits = (t) => {
    const gathered = parts.map(({ level, at }) => {
      const before = Math.min(t, at);
      return level * (Math.exp(-leak * Math.abs(t - at)) * decayIntegral(2 * leak, before) + decayIntegral(leak, t - before));
    });
    return features.map((phi) => dot(phi, gathered));
  };
  const objective = parts.reduce((sum, { level, at }) => sum + level ** 2 * (decayIntegral(2 * leak, at) + depth - at), 0);
  const peak = Math.max(...grid(depth, 4001).flatMap(logits).map(Math.abs));
  const first = Math.min(...parts.map(({ at }) => at));
  const regime = peak > DATA.logit_bound ? "bound" : first < depth ? "saturated" : "free";
  return { regime, needed, objective, weights, logits, peak, first };
}

function describe({ regime, needed, objective, peak, first }) {
  if (regime === "infeasible") return `Infeasible: the weight bound must be at least ${(Math.ceil(100 * needed) / 100).toFixed(2)}.`;
  const J = objective.toFixed(4);
  if (regime === "bound") return `Only a bound: J* ≥ ${J}. The formula takes |h| to ${peak.toFixed(2)}, past its limit of ${DATA.logit_bound}.`;
  if (regime === "saturated") return `Saturated: J* = ${J}. A weight is at its bound from t = ${first.toFixed(2)} on.`;
  return `Free: J* = ${J}. No weight meets its bound.`;
}

function draw() {
  const problem = Object.fromEntries(SLIDERS.map((id) => [id, +byId(id).value]));
  for (const id of SLIDERS) byId(id).nextElementSibling.textContent = problem[id].toFixed(2);
  const formula = closedForm(problem), t = grid(problem.depth, 201), x = [0, problem.depth];
  byId("status").textContent = describe(formula);
  const panel = (id, yLabel, bound, reach) => {
    const plot = axes(id, { x, y: [-1.12 * reach, 1.12 * reach], xLabel: "depth t", yLabel });
    for (const level of [-bound, bound]) plot.line(x, [level, level], "faint", 1.5, [2, 3]);
    if (!formula.weights) plot.text("no solution", plot.px(x[1] / 2), plot.py(0));
    return plot;
  };
  const weights = panel("weights", "weights c(t)", problem.weight_bound, problem.weight_bound);
  const logits = panel("logits", "logits h(t)", DATA.logit_bound, Math.max(DATA.logit_bound, formula.peak ?? 0));
  if (!formula.weights) return;
  [["ink", []], ["green", [7, 4]], ["purple", [8, 3, 2, 3]]].forEach(([name, dash], j) =>
    weights.line(t, t.map((s) => formula.weights(s)[j]), name, 2, dash));
  DATA.labels.forEach((y, i) => {
    logits.line(t, t.map((s) => formula.logits(s)[i]), y > 0 ? "blue" : "orange", 2);
    logits.mark(x[1], formula.logits(x[1])[i], y > 0);
  });
}

for (const id of SLIDERS) {
  byId(id).value = DATA[id];
  byId(id).addEventListener("input", draw);
}
start(draw);
