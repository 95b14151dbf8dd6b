// A browser of the folders that the server allows.

import { get } from "./api.js";
import { $, bytes, count, h, redraw } from "./dom.js";

// lastFolder is where each kind of picking left off.
const lastFolder = new Map();

// pick gives the path of a file, or one of the names, or null if the user cancels.
export function pick(title, names = []) {
  const dialog = $("picker");
  const choice = (text, onclick, note) => h("li", {}, h("button", { type: "button", class: "plain", onclick }, h("span", {}, text), h("small", {}, note)));
  const rootName = (root) => (root === "." ? "Workspace" : root);

  async function open(path) {
    const folder = (await get("folder", { path })) ?? (await get("folder", { path: "." }));
    if (!folder) return;
    lastFolder.set(title, folder.path);
    redraw($("picker-body"), [title, names, folder], () => [
      names.length > 0 && h("ul", { class: "entries" }, names.map((name) => choice(name, () => dialog.close(name), "the workspace's engine"))),
      folder.roots.length > 1 && h("p", { class: "inline" }, folder.roots.map((root) => h("button", { type: "button", onclick: () => open(root) }, rootName(root)))),
      h("p", {}, h("b", {}, rootName(folder.path))),
      h("ul", { id: "entries", class: "entries" },
        folder.parent && choice("../", () => open(folder.parent), "up"),
        folder.entries.map((entry) => entry.folder
          ? choice(`${entry.name}/`, () => open(entry.path), "folder")
          // A bare name could also mean an engine, a target or a program on PATH.
          : choice(entry.name, () => dialog.close(entry.path.includes("/") ? entry.path : `./${entry.path}`), bytes(entry.size)))),
      h("p", { class: "quiet" }, folder.more > 0 && `${count(folder.more)} more are not listed. `, "For other folders, start the server with ", h("code", {}, "--allow DIR"), "."),
    ]);
    if (!dialog.open) dialog.showModal();
    ($("entries").querySelector("button") ?? $("picker-close")).focus();
  }

  $("picker-title").textContent = title;
  $("picker-close").onclick = () => dialog.close();
  dialog.returnValue = "";
  open(lastFolder.get(title) ?? ".");
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue || null)));
}
