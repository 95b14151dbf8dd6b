// The builds that are under way, and how the last one ended.

import { get, poll, post } from "./api.js";
import { curve } from "./charts.js";
import { $, badge, downloadAddress, fold, h, redraw, say, stageLink } from "./dom.js";

export const isActive = (job) => job.state === "running" || job.state === "stopping";
export const stop = (job) => post("stop", { id: job.id });

// The terminal asks the same before it redoes so much.
const hour = 3600;

// build starts a target, given the stages of the graph.
export async function build(target, stages) {
  const needed = new Set([target]);
  for (const stage of stages.toReversed()) {
    if (target === "all" || needed.has(stage.name)) [stage.name, ...stage.needs].forEach((name) => needed.add(name));
  }
  const dear = stages.filter((stage) => needed.has(stage.name) && stage.name !== target && stage.cost > hour);
  if (dear.length && !confirm(`${dear.map((stage) => `${stage.name} is stale, and ${stage.time}.`).join("\n")}\nDo it again?`)) return;
  const job = await post("build", { target });
  if (job) say($("trouble"), (refusal = job.error));
}

// refusal is why the last build did not start.
let refusal;
let problem;

// followProblem is told of each look at the configuration. A refusal lasts only as long as that stays the same.
export function followProblem(now) {
  if (refusal && (now !== problem || now === refusal) && $("trouble").textContent === refusal) say($("trouble"), "");
  problem = now;
}

// verdict gives a result's figure and verdict, which lose their colour once the stage is out of date.
export function verdict({ result, state, applied }) {
  const tone = state !== "fresh" && state !== "frozen" ? "stale" : result?.failed ? "fail" : "pass";
  return (result || applied) &&
    h("p", { class: "verdict" }, result?.headline, result?.verdict && [" ", badge(tone, result.verdict)], applied && [" ", badge("built", "applied")]);
}

export function meter(stage) {
  const bar = h("progress", { "aria-label": stage.name });
  if (stage.total) Object.assign(bar, { max: stage.total, value: stage.done });
  return [bar, h("p", { class: "quiet" }, stage.notice ? `${stage.text}; ${stage.notice}` : stage.text), stage.standing && h("p", { class: "standing" }, stage.standing)];
}

function drawJob(job) {
  const log = job.log && h("pre", { id: `log-${job.id}`, tabindex: 0 }, job.log);
  const output = log && fold(`output-${job.id}`, "Output", log);
  return h("div", { class: "job" },
    h("div", { class: "inline" },
      badge(job.state), h("code", { class: "command" }, job.command), job.took && h("small", {}, `after ${job.took}`), h("span", { class: "gap" }),
      job.target === "report" && job.state === "done" && h("a", { id: "built-report", href: downloadAddress("out/report.html") }, "Download out/report.html"),
      isActive(job) && h("button", { id: `stop-${job.id}`, onclick: () => stop(job) }, "Stop")),
    job.error && h("p", { class: "mistake lines", role: "alert" }, job.error),
    output);
}

function drawStage(stage, withCurves) {
  const link = stageLink(stage.name);
  link.id = `running-${stage.name}`;
  return h("div", { class: "progress" },
    link, " ", h("small", {}, stage.reason, stage.elsewhere && ` · started in a terminal (${stage.elsewhere}), where Ctrl-C stops it`),
    meter(stage),
    withCurves && stage.curves && h("div", { class: "cards fixed" }, stage.curves.map((line) => h("figure", {}, h("h4", {}, line.name), curve(line)))));
}

// followBuilds keeps the section #activity up to date, and tells changed of each look.
export function followBuilds({ withCurves = false, changed } = {}) {
  const jobs = h("div");
  const stages = h("div");
  const card = h("div", { class: "card", hidden: true }, jobs, stages);
  $("activity").append(card);
  return poll(300, async () => {
    const now = await get("activity");
    if (!now) return;
    const shown = now.jobs.filter((job) => isActive(job) || job === now.jobs.at(-1));
    card.hidden = !shown.length && !now.stages.length;
    if (redraw(jobs, shown, () => shown.map(drawJob))) jobs.querySelectorAll("pre").forEach((log) => (log.scrollTop = log.scrollHeight));
    redraw(stages, now.stages, () => now.stages.map((stage) => drawStage(stage, withCurves)));
    changed?.(now);
  });
}

// explain says why a stage is not fresh. Each cause is a chain that begins with the stage itself.
export function explain(stage) {
  if (stage.error) return h("pre", { id: `error-${stage.name}`, class: "error", tabindex: 0 }, stage.error);
  const causes = stage.causes.map((cause) => cause.replace(`${stage.name} ← `, ""));
  if (!causes.length) return stage.reason && h("p", { class: "quiet" }, stage.reason);
  const list = (some) => h("ul", { class: "causes" }, some.map((cause) => h("li", {}, cause)));
  const most = causes.length > 4 ? 3 : 4;
  return [list(causes.slice(0, most)), causes.length > most && fold(`causes-${stage.name}`, `${causes.length - most} more`, list(causes.slice(most)))];
}
