// The report, kept up to date, below what is being built.

import { get, poll } from "./api.js";
import { followBuilds } from "./builds.js";
import { $, downloadAddress, noteFocus, say } from "./dom.js";

let have = "";

function show(html) {
  const report = $("report");
  const title = (fold) => fold.querySelector("summary").textContent;
  const open = new Map([...report.querySelectorAll("details")].map((fold) => [title(fold), fold.open]));
  const restoreFocus = noteFocus(report);
  // The report's templates have escaped every value.
  report.innerHTML = html;
  report.querySelectorAll("details").forEach((fold) => (fold.open = open.get(title(fold)) ?? fold.open));
  restoreFocus();
  if (!have) $(location.hash.slice(1))?.scrollIntoView();
}

poll(1000, async () => {
  const view = await get("results", { have });
  if (!view) return;
  say($("problem"), view.problem && `${view.problem}\nThe results cannot be judged until that is mended.`);
  $("report").hidden = Boolean(view.problem);
  Object.assign($("file"), { hidden: !view.file, href: downloadAddress(view.file) });
  $("command").textContent = view.command;
  if (view.html) {
    show(view.html);
    have = view.version;
  }
});
followBuilds({ withCurves: true });
