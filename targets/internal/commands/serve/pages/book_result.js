// The result of the book's page. The server judges and sorts, and sends one page of rows, so the size of a book costs nothing here.

import { get, latest } from "./api.js";
import { board } from "./board.js";
import { histogram, scatter } from "./charts.js";
import { $, badge, count, counted, downloadAddress, facts, h, redraw, words } from "./dom.js";

export const thresholds = ["min_eval", "max_eval", "max_diff", "min_rule", "order"];
const sliders = thresholds.slice(0, 3);
const rowsInAPage = 50;

const list = { show: "passed", sort: "score", down: false, from: 0 };
let view;
// chosen is the place in the book of the opening on the board.
let chosen;

const rate = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const rulesText = (r) => `${r.min_rule === "all" ? "every" : "some"} engine at ${r.min_eval} or more, none above ${r.max_eval}, at most ${r.max_diff} apart`;
const scoreText = (a) => (a.no_score ? "none" : `${a.mate ? "#" : a.score > 0 ? "+" : ""}${a.score}`.replace("-", "−"));

const remedies = {
  below_min_eval: "Most score too little: lower Min eval, which starts no search.",
  above_max_eval: "Most score too much: raise Max eval, which starts no search.",
  above_max_diff: "The engines disagree on most: raise Max eval difference, which starts no search.",
  no_score: "An engine gave no score for most: give it a higher limit, or remove it.",
};
const advice = (fates) => remedies[Object.keys(fates).toSorted((a, b) => fates[b] - fates[a])[0]];

function drawSummary({ summary, counts, fates, rules, path, took, stopped, written, offered, unsaved, moved }) {
  const figure = (name, value, id) => h("div", {}, h("dt", {}, name), h("dd", { id }, value));
  const passed = fates.passed ?? 0;
  const beyond = summary.in_book - counts.openings;
  return [
    h("div", { class: "heading" },
      h("h2", {}, summary.book, " ", !written ? badge("warn", "not saved") : stopped ? badge("stopped") : badge("done", "finished")),
      h("p", { class: "inline" },
        (unsaved || moved || !written) && h("button", { id: "save", class: "primary" }, "Save with these settings"),
        offered && summary.passed > 0 && h("a", { id: "download", class: "button", href: downloadAddress(path) }, `Download ${counted(summary.passed, "opening")}`))),
    unsaved && written && h("p", { class: "notice" }, `The file still has ${counted(summary.passed, "opening")}, by its own settings: ${rulesText(summary)}.`),
    passed === 0 && summary.analysed > 0 && h("p", { id: "advice", class: "notice" }, `No opening passes. ${advice(fates)}`),
    h("dl", { class: "figures" },
      figure("Analysed", stopped ? `${count(summary.analysed)} of ${count(summary.positions)}` : count(summary.analysed), "analysed"),
      figure("Passed", `${count(passed)} (${rate(passed, summary.analysed)})`, "passed"),
      Object.entries(fates).filter(([fate]) => fate !== "passed").map(([fate, n]) => figure(words(fate[0].toUpperCase() + fate.slice(1)), count(n))),
      "openings" in counts && [figure("Transpositions", count(counts.transpositions)), figure("Unreadable", count(counts.rejected))],
      beyond > 0 && figure(`Beyond the first ${count(counts.openings)}`, count(beyond))),
    facts([
      ["Engines", summary.engines.map((engine) => `${engine.name} at ${engine.limit}`).join(", ")],
      ["Thresholds", rulesText(rules)],
      ["Engine time", took],
      written && ["Written to", h("code", { id: "path" }, path)],
      stopped && ["Stopped", "Evaluate again to go on from here."],
    ]),
  ];
}

function change(changes) {
  Object.assign(list, { from: 0 }, changes);
  showResult();
}

function drawList() {
  const row = view.rows.find((other) => other.index === chosen) ?? view.rows[0];
  const engines = view.summary.engines;
  const column = (sort, title) => h("th", { "aria-sort": list.sort === sort && (list.down ? "descending" : "ascending") },
    h("button", { id: `sort-${sort}`, class: "plain", onclick: () => change({ sort, down: list.sort === sort && !list.down }) },
      title, list.sort === sort && (list.down ? " ↓" : " ↑")));
  const choose = (other) => {
    chosen = other.index;
    drawList();
    $("chosen").scrollIntoView({ block: "nearest" });
  };
  redraw($("list"), [view.rows, engines, list, row?.index], () => h("table", {},
    h("tr", {}, column("index", "No."), column("score", "Largest"), column("spread", "Apart"), engines.map((engine, i) => column(String(i), engine.name)), h("th", {}, "Result")),
    view.rows.map((other) => h("tr", { "aria-current": other === row && "true", onclick: () => choose(other) },
      h("td", {}, h("button", { id: `row-${other.index}`, class: "plain", "aria-label": `Show opening ${other.index + 1}` }, count(other.index + 1))),
      h("td", {}, other.answers.some((answer) => answer.mate) ? "mate" : String(other.score)), h("td", {}, String(other.spread)),
      other.answers.map((answer, i) => h("td", {}, h("b", {}, scoreText(answer)), " ", other.replies[i])),
      h("td", {}, other.fate === "passed" ? badge("passed") : h("small", {}, words(other.fate)))))));
  redraw($("chosen"), [row, engines], () => row && [
    board(row.fen, row.answers.map((answer) => answer.move)),
    h("p", { class: "legend" }, row.answers.map((answer, i) => h("span", {}, h("i", { class: `engine-${i % 4}` }), `${engines[i].name} ${row.replies[i]} ${scoreText(answer)}`))),
    h("p", {}, row.opening),
    h("small", {}, `${row.fen.includes(" w ") ? "White" : "Black"} is to move, and the scores are for that side.`),
    h("code", { class: "fen" }, row.fen),
  ]);
  const fates = [...new Set(["passed", list.show, ...Object.keys(view.fates), ""])];
  redraw($("show"), fates, () => fates.map((fate) => h("option", { value: fate }, words(fate) || "all")));
  $("show").value = list.show;
  $("place").textContent = view.listed ? `${count(list.from + 1)} to ${count(list.from + view.rows.length)} of ${count(view.listed)}` : "none";
  $("back").setAttribute("aria-disabled", list.from === 0);
  $("next").setAttribute("aria-disabled", list.from + rowsInAPage >= view.listed);
}

function drawCharts() {
  redraw($("histogram"), [view.bins, view.rules], () => histogram(view));
  const { engines } = view.summary;
  $("versus").hidden = engines.length < 2;
  if (engines.length < 2) return;
  ["across", "up"].forEach((id, first) => redraw($(id), engines, () => engines.map((engine, value) => h("option", { value, selected: value === first }, engine.name))));
  const pair = [Number($("across").value), Number($("up").value)];
  redraw($("scatter"), [view.key, view.rules, pair], () => scatter(view, ...pair));
}

function drawSliders() {
  for (const id of sliders) {
    const slider = $(`slide-${id}`);
    $(`show-${id}`).textContent = view.rules[id];
    if (slider !== document.activeElement) Object.assign(slider, { max: Math.max(300, 2 * view.rules.max_eval, view.rules[id]) }, { value: view.rules[id] });
  }
}

export const showResult = latest(async () => {
  const now = await get("book/result", { ...Object.fromEntries([...thresholds, "output"].map((id) => [id, $(id).value])), ...list });
  if (!now) return;
  view = now;
  $("result").hidden = !view.summary;
  if (!view.summary) return;
  if (list.from > 0 && list.from >= view.listed) return change({});
  redraw($("summary"), { ...view, rows: null, points: null }, drawSummary);
  drawSliders();
  drawCharts();
  drawList();
});

for (const id of sliders) {
  $(`slide-${id}`).addEventListener("input", ({ target }) => {
    // The two bounds push each other along, since they cannot cross.
    const value = Number(target.value);
    if (id === "min_eval" && value > $("max_eval").value) $("max_eval").value = value;
    if (id === "max_eval" && value < $("min_eval").value) $("min_eval").value = value;
    $(id).value = value;
    $(id).dispatchEvent(new Event("input", { bubbles: true }));
  });
}
for (const id of ["across", "up"]) $(id).addEventListener("change", drawCharts);
$("show").addEventListener("change", () => change({ show: $("show").value }));
$("back").addEventListener("click", () => list.from > 0 && change({ from: list.from - rowsInAPage }));
$("next").addEventListener("click", () => list.from + rowsInAPage < view.listed && change({ from: list.from + rowsInAPage }));
