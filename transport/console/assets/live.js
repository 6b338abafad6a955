// Keeps the page's main region in step with the log. The websocket only says that something has happened; the page is then
// asked for again, so what is shown is always what a reload would show.
//
// The document is told "docket:refreshed" after each, "docket:events" with each frame's events, and "docket:delta" with a
// model's words as they come. Cancelling "docket:events" says that they need no refresh.

import { morph } from "./morph.js";
import { fetchAgain } from "./pieces.js";
import { steadily } from "./steady.js";

/** @typedef {{id: string, type: string, stream: string, position: string, data: Record<string, unknown>}} LogEvent */
/** @typedef {{type: "ready"} | {type: "events", events: LogEvent[]} | {type: "delta", run_id: string, text: string}} Frame */

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const banner = /** @type {HTMLElement} */ (document.querySelector("#connection"));
const accessEnded = 4401;
const viewChanged = 4409;

/** What keeps the page from being live. */
const trouble = { socket: "", page: "" };

/** @param {Partial<typeof trouble>} change */
function report(change) {
  Object.assign(trouble, change);
  banner.textContent = trouble.socket || trouble.page;
  banner.hidden = !banner.textContent;
}

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Shows times in the reader's own zone.
 * @param {ParentNode} root
 */
export function localise(root) {
  for (const time of root.querySelectorAll("time")) time.textContent = clock.format(new Date(time.dateTime));
}
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The refresh that is under way. */
let current = Promise.resolve();
/**
 * The one that follows it, which all who ask meanwhile share.
 * @type {Promise<void> | null}
 */
let following = null;

/** Resolves once the page shows everything that had happened when it was called, or that has been found impossible. */
export function refresh() {
  following ??= current.then(() => {
    following = null;
    const began = performance.now();
    const loaded = load();
    // However busy the log, a page leaves the browser and the server as long as it takes.
    current = loaded.then(() => pause(Math.min(Math.max(performance.now() - began, 80), 1000)));
    return loaded;
  });
  return following;
}

let retry = 0;

async function load() {
  const address = location.href;
  clearTimeout(retry);
  document.body.classList.add("loading");
  try {
    const { response, next } = await fetchAgain(address, main);
    if (response.redirected) return signedOut();
    if (address.split("#")[0] !== location.href.split("#")[0]) return;
    // What was true a moment ago is more use than an error.
    const unready = main.querySelector(":scope > .state.loading");
    if (!next || response.status === 429 || (response.status >= 500 && !unready)) throw new Error(response.statusText);
    if (unready && response.ok) return location.reload(); // for the page's own styles and scripts
    localise(next);
    steadily(() => {
      morph(main, next);
      report({ page: "" });
      document.dispatchEvent(new Event("docket:refreshed"));
    });
    start();
  } catch {
    report({ page: "This page could not be updated, and may be out of date. Trying again…" });
    retry = setTimeout(refresh, 2000);
  } finally {
    document.body.classList.remove("loading");
  }
}

/** Leaves the page as it is, with anything that is half typed. */
function signedOut() {
  report({ socket: "", page: "You are signed out. " });
  banner.append(Object.assign(document.createElement("a"), { href: "/sign-in", target: "_blank", textContent: "Sign in again" }));
  retry = setTimeout(refresh, 5000);
}

let listening = false;

/** Begins to listen, or to poll, if the page asks for that. */
export function start() {
  if ("poll" in main.dataset) retry = setTimeout(refresh, 1000);
  if (main.dataset.topics && !listening) listen(main.dataset.position ?? "", 0);
}

/**
 * @param {string} after Empty to begin now, and catch up by a refresh.
 * @param {number} failures
 */
function listen(after, failures) {
  listening = true;
  const query = new URLSearchParams({ topics: main.dataset.topics || "approvals", after });
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/live?${query}`);
  socket.onmessage = (message) => {
    /** @type {Frame} */
    const frame = JSON.parse(message.data);
    if (frame.type === "ready") {
      failures = 0;
      document.body.dataset.live = "";
      report({ socket: "" });
      if (!after) refresh();
    } else if (frame.type === "delta") {
      document.dispatchEvent(new CustomEvent("docket:delta", { detail: frame }));
    } else if (document.dispatchEvent(new CustomEvent("docket:events", { detail: frame.events, cancelable: true }))) {
      refresh();
    }
  };
  socket.onclose = async ({ code }) => {
    delete document.body.dataset.live;
    if (code === viewChanged) return listen("", 0); // which reads the page again
    if (code === accessEnded || failures > 0) await refresh();
    if (!trouble.page.startsWith("You are signed out")) report({ socket: "Disconnected. What you see may be out of date. Reconnecting…" });
    await pause(Math.min(250 * 2 ** failures, 5000) * (0.5 + Math.random() / 2));
    listen("", failures + 1);
  };
}

// A page that comes back from the browser's history is as old as when it was left.
addEventListener("pageshow", (event) => event.persisted && refresh());
