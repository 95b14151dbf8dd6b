// The graph: a layer for each step away from the sources.

import { get, poll } from "./api.js";
import { build, explain, followBuilds, followProblem, meter, verdict } from "./builds.js";
import { $, badge, h, redraw, say, stageLink, svg } from "./dom.js";

let graph = { stages: [], flags: "" };
let running = [];

const isCurrent = (stage) => ["fresh", "frozen", "built"].includes(stage.state);

// edges lists each stage with those that it needs, without one that a longer path implies.
function edges(stages) {
  const behind = new Map();
  return stages.flatMap((stage) => {
    const implied = new Set(stage.needs.flatMap((name) => [...(behind.get(name) ?? [])]));
    behind.set(stage.name, new Set([...implied, ...stage.needs]));
    return stages.filter(({ name }) => stage.needs.includes(name) && !implied.has(name)).map((maker) => [maker, stage]);
  });
}

// layers puts each stage below all that it needs, and beside those with the same makers. A line that
// passes a layer gets a lane of its own there, so that it runs behind no card.
function layers(stages) {
  const depth = new Map();
  for (const stage of stages) depth.set(stage.name, Math.max(-1, ...stage.needs.map((name) => depth.get(name) ?? -1)) + 1);
  // One that needs nothing waits until just above its first user, which keeps lines short.
  for (const source of stages.filter((stage) => !stage.needs.length)) {
    const users = stages.filter((stage) => stage.needs.includes(source.name));
    if (users.length) depth.set(source.name, Math.min(...users.map((user) => depth.get(user.name))) - 1);
  }
  const rows = Object.groupBy(stages, (stage) => depth.get(stage.name));
  for (const [maker, user] of edges(stages)) {
    for (let passed = depth.get(maker.name) + 1; passed < depth.get(user.name); passed++) {
      if (!(rows[passed] ??= []).some((other) => other.lane && other.name === maker.name)) rows[passed].push({ name: maker.name, needs: [maker.name], lane: true });
    }
  }
  const across = new Map();
  const pull = (stage) => stage.needs.reduce((sum, name) => sum + (across.get(name) ?? 0), 0) / (stage.needs.length || 1);
  for (const row of Object.values(rows)) {
    row.sort((a, b) => pull(a) - pull(b)).forEach((stage, i) => across.set(stage.name, i - row.length / 2));
  }
  return Object.values(rows);
}

function drawVertex(stage, busy) {
  if (stage.lane) return h("li", { class: "lane", "data-of": stage.name, "aria-hidden": "true" });
  const state = busy ? "running" : stage.state;
  const link = stageLink(stage.name);
  link.id = `link-${stage.name}`;
  return h("li", { id: `vertex-${stage.name}`, class: `card vertex ${state} ${state === "fresh" && stage.result?.failed ? "against" : ""}` },
    h("div", { class: "inline" }, h("h2", {}, link), badge(state)),
    stage.needs.length > 0 && h("small", { class: "needs" }, `from ${stage.needs.join(", ")}`),
    busy ? h("div", { id: `meter-${stage.name}` }) : [
      verdict(stage),
      explain(stage),
      h("div", { class: "inline" }, h("small", { class: "gap" }, stage.time),
        stage.command && !isCurrent(stage) &&
          h("button", { id: `build-${stage.name}`, title: stage.command, "aria-label": `Build ${stage.name}`, onclick: () => start(stage.name) }, "Build")),
    ]);
}

// drawEdges leads each line straight down through the layers, and bends it only in the gaps between them.
function drawEdges() {
  const canvas = $("edges").getBoundingClientRect();
  const at = (element, side, of = element) => {
    const box = element.getBoundingClientRect();
    return [box.left + box.width / 2 - canvas.left, of.getBoundingClientRect()[side] - canvas.top];
  };
  const lanes = [...document.querySelectorAll(".lane")];
  $("edges").replaceChildren(...edges(graph.stages).map(([maker, user]) => {
    const [from, to] = [$(`vertex-${maker.name}`), $(`vertex-${user.name}`)];
    const stops = [from, ...lanes.filter((lane) => lane.dataset.of === maker.name && at(lane, "top")[1] < at(to, "top")[1]), to];
    let d = `M${at(from, "bottom")}`;
    for (let i = 1; i < stops.length; i++) {
      const [[x1, y1], [x2, y2]] = [at(stops[i - 1], "bottom", stops[i - 1].parentElement), at(stops[i], "top")];
      d += `V${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`;
    }
    return svg("path", { class: !isCurrent(maker) && "outdated", d, "data-from": from.id, "data-to": to.id });
  }));
}

// trace picks out the lines of the card that the pointer or the focus is on.
function trace({ target }) {
  const id = target.closest(".vertex")?.id;
  for (const line of $("edges").children) line.classList.toggle("traced", line.dataset.from === id || line.dataset.to === id);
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
  followProblem(now.problem);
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
for (const type of ["pointerover", "focusin"]) $("layers").addEventListener(type, trace);
new ResizeObserver(drawEdges).observe($("layers"));
