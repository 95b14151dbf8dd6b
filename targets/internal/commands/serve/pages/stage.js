// One stage: its state, its files, where they came from, and its earlier builds.

import { get, poll } from "./api.js";
import { board } from "./board.js";
import { build, explain, followBuilds, followProblem, verdict } from "./builds.js";
import { $, badge, bytes, count, downloadAddress, facts, fold, h, redraw, stageLink, when, words } from "./dom.js";

// A key, and for an engine a commit, ask for an earlier build.
const asked = Object.fromEntries(new URLSearchParams(location.search));
const name = asked.name ?? "";
document.title = `${name} · Kingmaker`;

const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), content);
const code = (text) => h("code", {}, text);
const lines = (items, draw) => (items ?? []).map((item) => h("div", {}, draw(item)));
const links = (names) => names.map((other, i) => [i > 0 && ", ", stageLink(other)]);

function drawHead(stage, graph) {
  if (!stage) return [h("h1", {}, name), h("p", { class: "notice lines" }, graph.problem ?? "This workspace has neither built such a stage nor set it up.")];
  if (asked.key) {
    return [
      h("div", { class: "inline" }, h("h1", {}, name), badge("warn", "replaced since")),
      h("p", { class: "notice" }, "This is an earlier build. The files in place are those of the latest: ", stageLink(name)),
    ];
  }
  const users = graph.stages.filter((other) => other.needs.includes(name)).map((other) => other.name);
  return [
    h("div", { class: "heading" },
      h("div", { class: "inline" }, h("h1", {}, name), badge(stage.state), h("small", {}, stage.time)),
      stage.command && h("div", { class: "inline" },
        h("code", { class: "command" }, stage.command), h("button", { id: "build", class: "primary", onclick: () => build(name, graph.stages) }, "Build"))),
    h("div", { class: "card" }, verdict(stage), explain(stage), facts([["Needs", stage.needs.length ? links(stage.needs) : "no other stage"], ["Needed by", links(users)]])),
  ];
}

function drawFindings({ manifest, figures }) {
  const checks = [
    ...(manifest.checks ?? []).map((check) => [check.status, `${words(check.name)}: ${check.detail}`]),
    ...(manifest.warnings ?? []).map((text) => ["warn", text]),
    ...(manifest.not_repeatable ? [["warn", `not repeatable: ${manifest.not_repeatable}`]] : []),
  ];
  const figure = (text) => h("div", {}, h("dt", {}, words(text.slice(0, text.lastIndexOf(" ")))), h("dd", {}, text.slice(text.lastIndexOf(" ") + 1)));
  return [
    figures && card("Counts", h("dl", { class: "figures" }, figures.map(figure))),
    checks.length > 0 && card("Checks", checks.map(([status, text]) => h("p", {}, badge(status), " ", text))),
  ];
}

function drawOutput(output) {
  const rows = output.first ?? [];
  const positions = rows.filter((row) => row.fen);
  return [
    h("p", {},
      output.offered ? h("a", { href: downloadAddress(output.path) }, code(output.path)) : code(output.path ?? output.name), " ",
      h("small", {}, !output.path && "in the store, ", bytes(output.size), output.rows > 0 && `, ${count(output.rows)} rows`, `, ${output.digest.slice(0, 12)}`)),
    positions.length > 0
      ? h("div", { class: "boards previews" }, positions.map((row) => h("figure", {}, board(row.fen), h("figcaption", { title: row.text }, code(row.text)))))
      : rows.length > 0 && h("pre", { tabindex: 0 }, rows.map((row) => row.text).join("\n")),
  ];
}

function drawProvenance({ manifest, origin }) {
  const file = (input) => [code(input.path ?? input.name ?? input.role), " ", h("small", {}, `${bytes(input.size)}, ${input.digest.slice(0, 12)}`)];
  const maker = ({ manifest: made, replaced }) => [stageLink(made.stage, replaced && { key: made.key, commit: made.engine?.commit ?? "" }), " ", h("small", {}, `built ${when(made.started)}`), replaced && [" ", badge("warn", "replaced since")]];
  const engine = ({ manifest: { engine: e }, title }) => [
    title && title !== "Engine" && `${title}: `, h("b", {}, e.name), e.commit && [" at commit ", code(e.commit)], e.dirty && ", with uncommitted changes", e.compiler && `, built by ${e.compiler}`,
    ", with ", e.flags?.length ? code(e.flags.join(" ")) : "no flags",
  ];
  const engines = [...(origin.builds ?? []), { manifest }].filter((b) => b.manifest.engine);
  const params = Object.entries(manifest.params ?? {});
  return card("Provenance",
    facts([
      ["Built", `${when(manifest.started)}, by Kingmaker ${manifest.kingmaker}`],
      ["Engines", lines(engines, engine)],
      ["Games", lines(origin.games, file)],
      ["Other files", lines(origin.files, file)],
      ["Made from", lines(origin.builds, maker)],
      ["Not on record", origin.lost && `the builds of ${origin.lost.join(", ")} that it read`],
      ["Key", code(manifest.key)],
    ]),
    params.length > 0 && fold("parameters", "Parameters", h("pre", { tabindex: 0 }, params.map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join("\n"))));
}

function drawBuilds({ builds, log }) {
  if (!builds.length) return null;
  const choice = (id, label, chosen) => [h("label", { for: id }, label), h("select", { id }, builds.map((b) => h("option", { selected: b === chosen }, String(b.number))))];
  const compare = async (event) => {
    event.preventDefault();
    const answer = await get("diff", { name, from: $("from").value, to: $("to").value });
    if (answer) redraw($("difference"), answer, () => [h("pre", { tabindex: 0 }, answer.text), h("code", { class: "command" }, answer.command)]);
  };
  return card("Builds",
    h("div", { class: "scroll" }, h("table", {},
      h("tr", {}, ["Number", "When", "State", "Took", "After"].map((title) => h("th", {}, title))),
      builds.map((b) => h("tr", {}, [String(b.number), when(b.time), b.state, b.took].map((text) => h("td", {}, text)), h("td", { class: "wrapped" }, b.after?.join("; ")))))),
    h("p", {}, h("code", { class: "command" }, log)),
    builds.length > 1 && h("form", { class: "inline", onsubmit: compare }, choice("from", "From", builds[1]), choice("to", "to", builds[0]), h("button", { id: "compare" }, "Compare")),
    h("div", { id: "difference", "aria-live": "polite" }));
}

function drawDetails(view) {
  const more = view.manifest?.outputs.length - view.outputs.length;
  return [
    view.manifest && [drawFindings(view), card("Outputs", view.outputs.map(drawOutput), more > 0 && h("p", { class: "quiet" }, `And ${count(more)} more.`)), drawProvenance(view)],
    view.earlier && !view.manifest && h("p", { class: "notice" }, "The store no longer has that build."),
    drawBuilds(view),
  ];
}

// The details are dearer than the graph, and change only when the files of some stage do.
let seen;

poll(500, async () => {
  const graph = await get("graph");
  if (!graph) return;
  followProblem(graph.problem);
  const stage = graph.stages.find((other) => other.name === name);
  redraw($("head"), graph, () => drawHead(stage, graph));
  const now = JSON.stringify(graph.stages.map((other) => [other.build, other.state]));
  const view = stage && now !== seen && (await get("stage", { ...asked, name }));
  if (view) {
    seen = now;
    redraw($("details"), view, drawDetails);
  }
});
followBuilds({ withCurves: true });
