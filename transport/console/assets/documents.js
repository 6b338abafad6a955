// A document's canvas: the selection, and what the tools and keys do to it.

import { call, Problem } from "./api.js";
import { say } from "./forms.js";
import { decide, goOn, review, startFrom, step, underWay } from "./documents-changes.js";
import { cancel, closeIfClean, drawn, edit, fieldOf, insert, route } from "./documents-editor.js";
import { attend } from "./documents-margin.js";
import { atStake, nextProposal, seen } from "./documents-sight.js";
import { beneath, idOf, moves, nearest, prefix } from "./documents-tree.js";
import "./documents-words.js";

/** @typedef {import("./documents-tree.js").Card} Card */

/** @param {string} id */
const element = (id) => document.getElementById(id);
const root = () => /** @type {Card} */ (document.querySelector("#canvas > .folio"));

let selected = root();

/**
 * Selects a card, and tells nobody.
 * @param {Card} card
 */
function mark(card) {
  if (card !== selected) for (const name of ["aria-current", "tabindex"]) selected.removeAttribute(name);
  selected = card;
  for (const other of document.querySelectorAll("[data-within]")) other.removeAttribute("data-within");
  for (const other of "gathers" in card.dataset ? beneath(card) : []) other.toggleAttribute("data-within", true);
  card.dataset.client = "aria-current tabindex";
  card.ariaCurrent = "true";
  card.tabIndex = 0;
  const name = element("anchor-name");
  if (name) name.textContent = card === root() ? "the whole document" : card.ariaLabel;
  for (const tool of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#tools [data-action]"))) {
    tool.ariaDisabled = String(!possible(tool.dataset.action ?? "", card));
  }
}

/**
 * @param {string} action
 * @param {Card} card
 */
const possible = (action, card) => (action in moves ? moves[action](card) !== null : action !== "remove" || card !== root());

let remembering = 0;

/** @param {Card} card */
function goTo(card) {
  mark(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
  startFrom(card);
  attend(card);
  // A browser limits how often the address may change, and a held key would pass that.
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#${card.id}`), 150);
}

/**
 * Selects a card at the builder's own wish, which is moving on.
 * @param {Card | null} card
 */
function choose(card) {
  if (!card || card === selected) return;
  const sight = seen();
  if (atStake()) attempt(() => call(route("focus"), { folio_id: idOf(card), seen: sight }));
  closeIfClean();
  goTo(card);
}

let queue = Promise.resolve();

/**
 * Does things one at a time, so that each move starts from where the last one ended.
 * @param {() => Promise<unknown>} work
 */
function attempt(work) {
  queue = queue.then(async () => {
    const tools = element("tools");
    if (tools) say(tools, "problem", "");
    try {
      await work();
    } catch (error) {
      if (error instanceof Problem && tools) say(tools, "problem", error.message);
      else reportError(error);
    }
  });
}

/**
 * @param {string} way
 * @param {Card} card
 */
function move(way, card) {
  const sight = seen();
  attempt(async () => {
    const place = moves[way](card);
    if (!place) return;
    await drawn(await call(route("changes"), { change: { op: "move", folio_id: idOf(card), ...place }, seen: sight }));
    selected.scrollIntoView({ block: "nearest" });
  });
}

/** @param {Card} card */
function remove(card) {
  const [sight, count] = [seen(), beneath(card).length];
  if (!confirm(`Remove “${card.ariaLabel}”${count ? ` and the ${count === 1 ? "folio" : `${count} folios`} beneath it` : ""}?`)) return;
  attempt(async () => {
    const answer = await call(route("changes"), { change: { op: "remove", folio_id: idOf(card) }, seen: sight });
    if (selected === card) goTo(nearest(card, "previous") ?? root());
    await drawn(answer);
  });
}

/**
 * Raises or lowers the place to write, which on a phone lies over the canvas.
 * @param {boolean} [raised]
 */
function raise(raised) {
  const now = element("panel")?.toggleAttribute("data-raised", raised);
  Object.assign(element("raise") ?? {}, { ariaExpanded: String(now), textContent: now ? "Close" : "Open" });
}

/**
 * Brings a remark into view. That is reading it, and selects nothing.
 * @param {Element | null} remark
 */
function show(remark) {
  const card = element(remark?.closest(".notes")?.getAttribute("data-about") ?? "");
  if (card) attend(card);
  remark?.scrollIntoView({ block: "nearest" });
  remark?.closest(".notes")?.scrollIntoView({ block: "nearest" });
}

/** @param {string} action */
function act(action) {
  const card = selected;
  if (action === "raise") return raise();
  if (action === "next" || action === "previous") return step(action, card);
  if (action === "undisclosed") return step("next", card, "[data-undisclosed]");
  if (!element("tools")) return;
  if (action in moves) return move(action, card); // whether it can is known only in its turn
  if (!possible(action, card)) return;
  switch (action) {
    case "edit":
      return attempt(() => edit(card, () => goTo(selected)));
    case "insert":
      return insert(card, (id) => goTo(element(prefix + id) ?? selected));
    case "remove":
      return remove(card);
    case "cancel":
      return void (cancel() && goTo(card));
    case "review":
      raise(false);
      return review(nextProposal());
    case "accept":
    case "reject":
      return decide(action, card);
    case "write":
      raise(true);
      return /** @type {HTMLElement} */ (document.querySelector("#composer textarea")).focus();
  }
}

/** What may be clicked without selecting the card that it is in. To press Reject must never be to move on. */
const apart = "a, form, .aside";

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const action = target.closest("[data-action]")?.getAttribute("data-action");
  const linked = element(target.closest(":is(.remark > header, #panel) a[href^='#']")?.getAttribute("href")?.slice(1) ?? "");
  if (action) {
    act(action);
  } else if (linked) {
    event.preventDefault();
    raise(false);
    if (linked.matches(".remark")) show(linked);
    else if (linked === selected) goTo(linked);
    else choose(linked);
  } else if (!target.closest(apart)) {
    choose(/** @type {Card | null} */ (target.closest("#canvas .folio")));
  }
});

document.addEventListener("dblclick", ({ target }) => {
  if (target instanceof Element && selected.contains(target) && !target.closest(apart)) act("edit");
});

/** @type {Record<string, () => void>} */
const keys = {
  arrowup: () => choose(nearest(selected, "previous")),
  arrowdown: () => choose(nearest(selected, "next")),
  home: () => choose(root()),
  end: () => choose(beneath(root()).at(-1) ?? null),
  enter: () => act("edit"),
  n: () => act("insert"),
  g: () => act("write"),
  delete: () => act("remove"),
  backspace: () => act("remove"),
  "shift+arrowup": () => act("up"),
  "shift+arrowdown": () => act("down"),
  "shift+arrowleft": () => act("out"),
  "shift+arrowright": () => act("in"),
};

/**
 * These work wherever nothing is being typed.
 * @type {Record<string, string>}
 */
const changeKeys = { "]": "next", "[": "previous", c: "next", "shift+c": "previous", a: "accept", r: "reject" };

/** @type {Record<string, string>} */
const arrows = { h: "arrowleft", j: "arrowdown", k: "arrowup", l: "arrowright" };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !(event.target instanceof Element)) return;
  const key = event.key.toLowerCase();
  const chord = (event.shiftKey ? "shift+" : "") + (arrows[key] ?? key);
  const [press, onChange] = [keys[chord], changeKeys[chord]];
  if (key === "escape" && event.target.closest(".editor")) {
    act("cancel");
  } else if (key === "escape" && event.target.closest("#desk")) {
    raise(false);
    goTo(selected);
  } else if (press && event.target === selected) {
    event.preventDefault();
    press();
  } else if (onChange && !event.target.closest("input, textarea, select, .editor")) {
    event.preventDefault();
    if (!event.repeat || onChange === "next" || onChange === "previous") act(onChange); // a held key decides one
  }
});

/** The last turn that is not known to have arrived. Sent again, it must be the very same request, or it would be asked twice. */
let unsettled = { turn: "", seen: 0 };

// A remark is anchored to the selection as it is sent, however that has changed since the writing began.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.id !== "composer" || form.ariaBusy) return;
  const isTurn = (submitter?.dataset.api ?? form.dataset.api) === route("turns");
  const external = form.elements.namedItem("external");
  if (external instanceof HTMLInputElement && !external.checked) {
    external.disabled = true; // which leaves it out, as a turn has no such field
    setTimeout(() => (external.disabled = false));
  } else if (external && isTurn) { // what is for the other side is a comment, whichever key sent it
    event.preventDefault();
    return void setTimeout(() => form.requestSubmit(element("comment")));
  }
  fieldOf(form, "anchor_id").value = idOf(selected);
  const turn = `${idOf(selected)} ${fieldOf(form, "text").value}`;
  if (isTurn) unsettled = { turn, seen: turn === unsettled.turn ? Math.min(unsettled.seen, seen()) : seen() };
  fieldOf(form, "seen").value = isTurn ? String(unsettled.seen) : "";
});

document.addEventListener("docket:refreshed", () => {
  if (!root()) return;
  const card = element(selected.id);
  const tools = element("tools");
  if (!card && tools) say(tools, "problem", `“${selected.ariaLabel}” has been removed, so the whole document is now selected.`);
  mark(card ?? root());
  goOn(selected);
});

document.addEventListener("docket:sent", async (event) => {
  const { target, detail: answer } = /** @type {CustomEvent<import("./api.js").Answer>} */ (event);
  // Deciding takes away the button that had the focus.
  if (target instanceof Element && target.closest(".proposal") && !underWay()) selected.focus({ preventScroll: true });
  if (target !== element("composer")) return;
  unsettled.turn = "";
  await drawn(answer);
  show(element(`notes-${idOf(selected)}`)?.querySelector(".remark:last-child") ?? null);
});

/** Arriving at an address selects its folio, and is not moving on. */
function arrive() {
  const card = element(location.hash.slice(1));
  if (!card?.matches(".folio")) return mark(selected);
  goTo(card);
  card.scrollIntoView({ block: "center" });
}
addEventListener("hashchange", arrive);
arrive();
