// Making and replacing elements. Strings become text nodes, so no name from a file is ever read as markup.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...shown(children));
  return element;
}

// Lists are flattened, and false, null and "" stand for nothing.
const shown = (children) => [children].flat(Infinity).filter((child) => child !== false && child != null && child !== "");

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const focusable = "a[href], button, summary, input, select, [tabindex]";

// noteFocus returns a function that puts the focus back once the element's content has been replaced: on the
// same control, known by its id or its text, or else on the first one in the nearest part that is still there.
export function noteFocus(element) {
  const focused = document.activeElement;
  if (!element.contains(focused)) return () => {};
  const alike = () => [...element.querySelectorAll(focused.tagName)].filter((other) => (focused.id ? other.id === focused.id : other.textContent === focused.textContent));
  const place = alike().indexOf(focused);
  const parts = [];
  for (let part = focused.parentElement.closest("[id]"); part; part = part.parentElement.closest("[id]")) parts.push(part.id);
  return () => {
    const nearby = parts.flatMap((id) => [...($(id)?.querySelectorAll(focusable) ?? [])]).find((other) => other.checkVisibility());
    (alike()[place] ?? nearby ?? $("main")).focus({ preventScroll: true });
  };
}

const drawnFrom = new WeakMap();

// redraw replaces an element's content if its data has changed, and says whether it had.
// The focus is kept, and a fold with an id stays open or closed.
export function redraw(element, data, draw) {
  const signature = JSON.stringify(data);
  if (drawnFrom.get(element) === signature) return false;
  drawnFrom.set(element, signature);
  const restoreFocus = noteFocus(element);
  const folds = [...element.querySelectorAll("details[id]")].map((fold) => [fold.id, fold.open]);
  element.replaceChildren(...shown(draw(data)));
  for (const [id, open] of folds) $(id)?.toggleAttribute("open", open);
  restoreFocus();
  return true;
}

// say sets the text of an element that is hidden when it has none.
export function say(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
  element.hidden = !text;
}

export const badge = (state, text = state) => h("span", { class: `badge ${state}` }, text);
export const fold = (id, title, ...content) => h("details", { id }, h("summary", { id: `${id}-title` }, title), content);
export const facts = (pairs) => h("dl", { class: "facts" }, pairs.filter((pair) => pair && shown(pair[1]).length).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
export const stageLink = (name, build) => h("a", { href: `/stage?${new URLSearchParams({ name, ...build })}` }, name.split(/(?=[:@])/).map((part, i) => [i > 0 && h("wbr"), part]));
export const downloadAddress = (path) => `/download?${new URLSearchParams({ path })}`;

export const count = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

export function bytes(n) {
  const power = Math.floor(Math.log10(Math.max(n, 1)) / 3);
  return power ? `${(n / 1000 ** power).toFixed(1)} ${" kMGTPE"[power]}B` : `${n} B`;
}
