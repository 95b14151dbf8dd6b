// The charts of a book and of a running stage, in the frame of the report's plots.

import { count, svg } from "./dom.js";

const [left, right, top, bottom] = [52, 346, 16, 208];

// axis maps low..high onto from..to, and has round ticks that are at least so far apart.
function axis(low, high, from, to, least = 1) {
  const rough = Math.max(least, (high - low) / 5);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const at = (value) => from + ((to - from) * (Math.min(Math.max(value, low), high) - low)) / (high - low);
  at.ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) at.ticks.push(n * step + 0);
  return at;
}

const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 }).replace("-", "−");

function plot(title, x, y, xLabel, yLabel, ...marks) {
  return svg("svg", { class: "plot", viewBox: "0 0 360 250", role: "img", "aria-label": title },
    y.ticks.map((tick) => [svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }), svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, figure(tick))]),
    x.ticks.map((tick) => svg("text", { x: x(tick), y: 225, "text-anchor": "middle" }, figure(tick))),
    svg("text", { x: 199, y: 244, "text-anchor": "middle" }, xLabel),
    svg("text", { transform: "translate(10 109) rotate(-90)", "text-anchor": "middle" }, yLabel),
    marks);
}

export function curve({ name, unit, points }) {
  const values = points.map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = (high - low) / 10 || Math.abs(high) / 10 || 1;
  const [x, y] = [axis(0, Math.max(1, points.at(-1)[0]), left, right), axis(low - margin, high + margin, bottom, top, 0)];
  return plot(name, x, y, unit, "", svg("g", { class: "first" },
    svg("polyline", { points: points.map(([after, value]) => `${x(after)},${y(value)}`).join(" ") }),
    svg("circle", { cx: x(points.at(-1)[0]), cy: y(values.at(-1)), r: 3 })));
}

export function histogram({ bins, bin_width: width, rules }) {
  const x = axis(0, bins.length * width, left, right);
  const y = axis(0, Math.max(1, ...bins.map(([fails, passes]) => fails + passes)), bottom, top);
  const column = (i, name, from, to) => to > from &&
    svg("rect", { class: name, x: x(i * width) + 0.5, width: x(width) - left - 1, y: y(to), height: y(from) - y(to) },
      svg("title", {}, `${count(to - from)} from ${i * width} cp: each ${name}`));
  const rule = (value, text, anchor) => [svg("path", { class: "rule", d: `M${x(value)} ${top - 4}V${bottom}` }), svg("text", { x: x(value), y: 9, "text-anchor": anchor }, text)];
  return plot("Openings by their largest absolute score", x, y, "largest absolute score, centipawns", "openings",
    bins.map(([fails, passes], i) => [column(i, "passes", 0, passes), column(i, "fails", passes, passes + fails)]),
    rule(rules.min_eval, "min", "end"), rule(rules.max_eval, "max", "start"));
}

export function scatter({ points, rules, summary }, across, up) {
  const reach = Math.max(2 * rules.max_eval, 200);
  const [x, y] = [axis(-reach, reach, left, right), axis(-reach, reach, bottom, top)];
  const gap = Math.min(rules.max_diff, 2 * reach);
  const [a, b] = [summary.engines[across].name, summary.engines[up].name];
  return plot(`The scores of ${b} against those of ${a}`, x, y, `${a}, centipawns`, b,
    points.toSorted((p, q) => p[0] - q[0]).map(([passes, ...scores]) => svg("circle", { class: passes ? "passes" : "fails", cx: x(scores[across]), cy: y(scores[up]), r: 2 })),
    svg("path", { class: "rule", d: `M${x(-reach)} ${y(gap - reach)}L${x(reach - gap)} ${y(reach)}M${x(gap - reach)} ${y(-reach)}L${x(reach)} ${y(reach - gap)}` }));
}
