// Goes from one proposed change to the next, and decides them. That is reading: it selects nothing, so it is never moving on.

import { attend } from "./documents-margin.js";
import { reveal } from "./documents-sight.js";

/** @param {string} kind A selector that narrows them. */
const proposals = (kind = "") => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(`#canvas .proposal${kind}`)]).filter((p) => !p.closest("[data-gone]"));

/**
 * The proposal that was last gone to, or the folio that was selected since.
 * @type {Element | null}
 */
let place = null;

/** @param {Element} card */
export function startFrom(card) {
  place = card;
}

/** @param {HTMLElement | null | undefined} proposal */
export function review(proposal) {
  if (!proposal) return;
  place = proposal;
  proposal.focus({ preventScroll: true });
  reveal(proposal);
  attend(proposal);
}

/**
 * Returns the change after a place or before it, going round at the ends.
 * @param {Element} from
 * @param {"next" | "previous"} way
 */
function beyond(from, way, kind = "") {
  const all = way === "next" ? proposals(kind) : proposals(kind).reverse();
  const side = way === "next" ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  return all.find((proposal) => from.compareDocumentPosition(proposal) & side) ?? all.at(0);
}

/**
 * @param {"next" | "previous"} way
 * @param {Element} selected
 */
export function step(way, selected, kind = "") {
  review(beyond(place?.isConnected ? place : selected, way, kind));
}

/**
 * The proposal that a key has decided, and those that followed it then.
 * @type {{proposal: Element, following: HTMLElement[]} | null}
 */
let deciding = null;

/**
 * Presses a button of the change that has the focus, or of the selected folio's only one. With neither, it goes to the next change.
 * @param {"accept" | "reject"} verdict
 * @param {Element} selected
 */
export function decide(verdict, selected) {
  const own = document.activeElement === selected ? selected.querySelectorAll(".proposal") : [];
  const proposal = document.activeElement?.closest(".proposal") ?? (own.length === 1 ? own[0] : null);
  if (!(proposal instanceof HTMLElement)) return step("next", selected);
  const { top, bottom } = proposal.getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) return review(proposal); // nobody decides what is not before them
  const button = proposal.querySelector(verdict === "accept" ? ".decide .primary" : ".decide .danger");
  if (!(button instanceof HTMLButtonElement)) return;
  const all = proposals();
  deciding = { proposal, following: [...all.slice(all.indexOf(proposal) + 1), ...all] };
  button.form?.requestSubmit(button);
}

/**
 * Goes on from a change that a key decided, once it has left the page, unless the builder has turned to something else.
 * @param {HTMLElement} selected
 */
export function goOn(selected) {
  if (!deciding || deciding.proposal.isConnected) return;
  const next = deciding.following.map(({ id }) => document.getElementById(id)).find(Boolean);
  deciding = null;
  if (document.activeElement !== document.body) return;
  if (next) review(next);
  else selected.focus({ preventScroll: true });
}

/** Reports whether a key's decision is on its way. */
export const underWay = () => deciding !== null;

addEventListener("pointerdown", () => (deciding = null));
