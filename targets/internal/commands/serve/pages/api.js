// Talking to the server.

import { $, say } from "./dom.js";

const gone = "The server does not answer. If it was stopped, run kingmaker serve and open the new address.";

class Refusal extends Error {}

// A request that fails says so at the top of the page, until the same one succeeds.
let failing;

async function request(path, query, options) {
  try {
    const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, options);
    const isJSON = response.headers.get("Content-Type") === "application/json";
    if (!response.ok) throw new Refusal(isJSON ? (await response.json()).error : await response.text());
    if (failing === path) {
      failing = undefined;
      say($("trouble"), "");
    }
    return await response.json();
  } catch (error) {
    if (error.name === "AbortError") return null;
    failing = path;
    say($("trouble"), error instanceof Refusal ? error.message : gone);
    return null;
  }
}

// Each of these gives null if it fails.
export const get = (path, query) => request(path, query);
export const post = (path, value, signal) => request(path, {}, { method: "POST", body: JSON.stringify(value), signal });
export const send = (path, query, body) => request(path, query, { method: "POST", body });

// poll calls look again and again while the tab is visible. It returns a function that looks at once.
export function poll(pause, look) {
  let wake = () => {};
  let hurried = false;
  const hurry = () => {
    hurried = true;
    wake();
  };
  document.addEventListener("visibilitychange", hurry);
  (async () => {
    for (hurried = true; ; ) {
      if (hurried || !document.hidden) {
        hurried = false;
        await look();
      }
      if (!hurried) await new Promise((resolve) => setTimeout((wake = resolve), pause));
    }
  })();
  return hurry;
}

// latest wraps an asynchronous step so that it never overlaps itself, and runs once more if it was asked meanwhile.
export function latest(step) {
  let running = false;
  let asked = false;
  return async () => {
    asked = true;
    if (running) return;
    for (running = true; asked; ) {
      asked = false;
      await step();
    }
    running = false;
  };
}
