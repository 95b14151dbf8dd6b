// The form of the book's page, and the running of it. The server holds the form, so a reload loses nothing.

import { get, latest, poll, post, send } from "./api.js";
import { showResult, thresholds } from "./book_result.js";
import { isActive, stop } from "./builds.js";
import { $, count, h, redraw, say } from "./dom.js";
import { pick } from "./picker.js";

const fields = ["input", "openings", "output", ...thresholds];
const modes = { nodes: "nodes", movetime: "time, ms", depth: "depth" };

let engines = [];
let own = [];
let job;
// trial can cancel the start of an engine that is being added.
let trial;
// Until the user asks to run it, an empty form is not a mistake.
let insistent = false;

// A job without engines only saves.
const isSearching = () => Boolean(job?.engines && isActive(job));

const read = () => ({ ...Object.fromEntries(fields.map((id) => [id, $(id).value])), engines });

function mark(id, message) {
  $(`${id}-mistake`).textContent = message ?? "";
  if ($(id).matches("input, select")) $(id).setAttribute("aria-invalid", Boolean(message));
}

function showCheck(checked) {
  if (!checked) return;
  const { mistakes } = checked;
  if (!insistent && !$("input").value) delete mistakes.input;
  for (const id of [...fields, ...engines.map((_, i) => `engine-${i}`)]) mark(id, mistakes[id]);
  for (const id of ["engines", "form"]) if (mistakes[id]) mark(id, mistakes[id]);
  $("keep").hidden = !checked.command;
  $("command").textContent = checked.command;
  $("toml").textContent = checked.toml;
}

// showFailure gives the cause of a failed run, with the rest of what it printed in a fold.
function showFailure(failed) {
  mark("form", failed?.error);
  $("log").hidden = !failed;
  $("log-text").textContent = failed?.log ?? "";
}

// An edit of the form answers whatever went wrong with the last one.
const check = latest(async () => {
  showFailure();
  showCheck(await post("book/form", read()));
});

function drawEngines() {
  $("rows").replaceChildren(...engines.map((row, i) => {
    const remove = () => {
      engines.splice(i, 1);
      drawEngines();
      $("engines").focus();
      check();
    };
    return h("div", { class: "engine" },
      h("code", {}, row.name),
      h("select", { "aria-label": `Mode of ${row.name}`, oninput: (event) => (row.mode = event.target.value) },
        Object.entries(modes).map(([value, text]) => h("option", { value, selected: value === row.mode }, text))),
      h("input", {
        id: `engine-${i}`, inputmode: "numeric", value: row.value, "aria-label": `Limit of ${row.name}`, "aria-describedby": `engine-${i}-mistake`,
        oninput: (event) => (row.value = event.target.value),
      }),
      h("button", { type: "button", "aria-label": `Remove ${row.name}`, onclick: remove }, "Remove"),
      h("p", { id: `engine-${i}-mistake`, class: "mistake lines", role: "alert" }));
  }));
}

async function addEngine() {
  const others = () => engines.map((row) => row.name);
  const name = await pick("Add engine: an EngineBattle definition or a program", own.filter((name) => !others().includes(name)));
  if (!name) return;
  say($("trying"), `Starting ${name}…`);
  trial?.abort();
  const mine = (trial = new AbortController());
  $("cancel").hidden = false;
  const tried = await post("book/engine", { name, others: others() }, mine.signal);
  if (trial !== mine) return;
  if (document.activeElement === $("cancel")) $("engines").focus();
  $("cancel").hidden = true;
  say($("trying"), tried?.title && `Added ${tried.title}.`);
  mark("engines", tried?.mistake);
  if (tried?.row && !others().includes(name)) {
    engines.push(tried.row);
    drawEngines();
    check();
  }
}

function setBook(path) {
  if (!path) return;
  $("input").value = path;
  check();
}

async function upload() {
  const [file] = $("upload").files;
  if (!file) return;
  $("choose").textContent = "Uploading…";
  const kept = await send("book/upload", { name: file.name }, file);
  $("choose").textContent = "Upload";
  $("upload").value = "";
  mark("input", kept?.mistake);
  setBook(kept?.path);
}

async function run(path, form) {
  insistent = true;
  showFailure();
  mark("engines", "");
  showCheck(await post(path, form));
  $("form").querySelector("[aria-invalid=true]")?.focus();
  lookAtBuilds();
  showResult();
}

// showProgress also follows a book that a terminal is evaluating.
function showProgress(stages) {
  const active = Boolean(job && isActive(job));
  const search = stages.find((stage) => stage.name === "book:search");
  $("start").setAttribute("aria-disabled", isSearching());
  if (!active && document.activeElement === $("stop")) $("start").focus();
  $("stop").disabled = !active;
  $("progress").hidden = !active && !search;
  if (search?.total) {
    const each = active && job.engines;
    Object.assign($("bar"), { max: search.total, value: search.done });
    const positions = each ? `${count(Math.floor(search.done / each))} of ${count(search.total / each)} positions; ` : "";
    $("pace").textContent = search.elsewhere ? `${search.text}, in a terminal (${search.elsewhere})` : positions + search.text;
  } else {
    $("bar").removeAttribute("value");
    $("pace").textContent = job?.state === "stopping" ? "Saving what has passed…" : stages.map((stage) => `${stage.name} ${stage.notice ?? stage.text}`).join("; ") || "Starting…";
  }
}

let saving = false;

async function save() {
  if (saving) return;
  saving = true;
  await run("book/save", read());
  saving = false;
}

let seen;

const lookAtBuilds = poll(300, async () => {
  const now = await get("activity");
  if (!now) return;
  job = now.jobs.findLast((other) => other.target === "book");
  showProgress(now.stages);
  const state = JSON.stringify([job?.id, job?.state, now.stages.some((stage) => stage.name.startsWith("book"))]);
  if (state !== seen) {
    seen = state;
    if (job?.state === "failed") showFailure(job);
    await ready;
    showResult();
  }
});

for (const id of fields) {
  $(id).setAttribute("aria-describedby", `${id}-mistake`);
  $(id).after(h("p", { id: `${id}-mistake`, class: "mistake", role: "alert" }));
}

const ready = get("book/form").then((checked) => {
  if (!checked) return;
  for (const id of fields) $(id).value = checked.form[id];
  [engines, own] = [checked.form.engines ?? [], checked.own];
  drawEngines();
  showCheck(checked);
});

poll(1500, async () => {
  const notes = await get("book/notes");
  // The result's file may have come or gone.
  if (notes && redraw($("notes"), notes, () => notes.map((note) => h("p", { class: "notice" }, note)))) ready.then(showResult);
});

$("form").addEventListener("input", (event) => {
  if (event.target.id !== "upload") check();
  if ([...thresholds, "output"].includes(event.target.id)) showResult();
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isSearching()) run("book/start", read());
});
$("result").addEventListener("click", (event) => event.target.id === "save" && save());
$("engines").addEventListener("click", addEngine);
$("cancel").addEventListener("click", () => trial.abort());
$("pick").addEventListener("click", async () => setBook(await pick("Pick opening book")));
$("choose").addEventListener("click", () => $("upload").click());
$("upload").addEventListener("change", upload);
$("stop").addEventListener("click", () => stop(job));
