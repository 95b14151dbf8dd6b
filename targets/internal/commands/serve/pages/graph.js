// The graph: a layer for each step away from the sources.

import { get, poll } from "./api.js";
import { build, explain, followBuilds, meter } from "./builds.js";
import { $, badge, h, redraw, say, stageLink, svg } from "./dom.js";

let graph = { stages: [], flags: "" };
let running = [];

const isCurrent = (stage) => ["fresh", "frozen", "built"].includes(stage.state);

// layers puts each stage below all that it needs, and beside those with the same makers.
function layers(stages) {
  const depth = new Map();
  for (const stage of stages) depth.set(stage.name, Math.max(-1, ...stage.needs.map((name) => depth.get(name) ?? -1)) + 1);
  // One that needs nothing waits until just above its first user, which keeps lines short.
  for (const source of stages.filter((stage) => !stage.needs.length)) {
    const users = stages.filter((stage) => stage.needs.includes(source.name));
    if (users.length) depth.set(source.name, Math.min(...users.map((user) => depth.get(user.name))) - 1);
  }
  const rows = Object.values(Object.groupBy(stages, (stage) => depth.get(stage.name)));
  const across = new Map();
  const pull = (stage) => stage.needs.reduce((sum, name) => sum + (across.get(name) ?? 0), 0) / (stage.needs.length || 1);
  for (const row of rows) {
    row.sort((a, b) => pull(a) - pull(b)).forEach((stage, i) => across.set(stage.name, i - row.length / 2));
  }
  return rows;
}

function drawVertex(stage, busy) {
  const state = busy ? "running" : stage.state;
  const link = stageLink(stage.name);
  link.id = `link-${stage.name}`;
  return h("li", { id: `vertex-${stage.name}`, class: `card vertex ${state}` },
    h("div", { class: "inline" }, h("h2", {}, link), badge(state)),
    stage.needs.length > 0 && h("small", { class: "needs" }, `from ${stage.needs.join(", ")}`),
    busy ? h("div", { id: `meter-${stage.name}` }) : [
      explain(stage),
      h("div", { class: "inline" }, h("small", { class: "gap" }, stage.time),
        stage.command && !isCurrent(stage) &&
          h("button", { id: `build-${stage.name}`, title: stage.command, "aria-label": `Build ${stage.name}`, onclick: () => start(stage.name) }, "Build")),
    ]);
}

function drawEdges() {
  const canvas = $("edges").getBoundingClientRect();
  const end = (name, side) => {
    const box = $(`vertex-${name}`).getBoundingClientRect();
    return [box.left + box.width / 2 - canvas.left, box[side] - canvas.top];
  };
  // A line that a longer path implies is left out.
  const behind = new Map();
  const lines = [];
  for (const stage of graph.stages) {
    const implied = new Set(stage.needs.flatMap((name) => [...(behind.get(name) ?? [])]));
    behind.set(stage.name, new Set([...implied, ...stage.needs]));
    for (const maker of graph.stages.filter(({ name }) => stage.needs.includes(name) && !implied.has(name))) {
      const [[x1, y1], [x2, y2]] = [end(maker.name, "bottom"), end(stage.name, "top")];
      lines.push(svg("path", { class: !isCurrent(maker) && "outdated", d: `M${x1} ${y1}C${x1} ${y1 + 30} ${x2} ${y2 - 30} ${x2} ${y2}` }));
    }
  }
  $("edges").replaceChildren(...lines);
}

function draw() {
  const busy = running.map((stage) => stage.name);
  const changed = redraw($("layers"), [graph.stages, busy], () =>
    layers(graph.stages).map((row) => h("ul", { class: "layer" }, row.map((stage) => drawVertex(stage, busy.includes(stage.name))))));
  for (const stage of running) {
    if ($(`meter-${stage.name}`)) redraw($(`meter-${stage.name}`), stage, meter);
  }
  if (changed) drawEdges();
}

function showCommand() {
  $("command").textContent = `kingmaker ${$("target").value}${graph.flags}`;
}

async function start(target) {
  await build(target, graph.stages);
  lookAtBuilds();
}

const lookAtGraph = poll(400, async () => {
  const now = await get("graph");
  if (!now) return;
  say($("problem"), now.problem);
  $("workspace").textContent = now.workspace;
  graph = now;
  const states = Object.entries(Object.groupBy(graph.stages, (stage) => stage.state));
  say($("tally"), states.map(([state, stages]) => `${stages.length} ${state}`).join(", "));
  const chosen = $("target").value || "all";
  redraw($("target"), graph.targets, (names) => names.map((name) => h("option", { selected: name === chosen }, name)));
  showCommand();
  draw();
});

const lookAtBuilds = followBuilds({
  changed({ stages }) {
    if (running.some((old) => !stages.some((stage) => stage.name === old.name))) lookAtGraph();
    running = stages;
    draw();
  },
});

$("target").addEventListener("change", showCommand);
$("order").addEventListener("submit", (event) => {
  event.preventDefault();
  start($("target").value);
});
new ResizeObserver(drawEdges).observe($("layers"));
