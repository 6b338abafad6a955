// Keeps a live update from turning a click into a decision that nobody meant. For a moment after a button that decides
// has come, gone or moved, a click where it is, or was, does nothing: on the canvas, even one beside a button can accept.
// Where any button has taken the place of one that did something else, that lasts long enough for a person to notice.

import { keepingPlaces } from "./places.js";

const settling = 500; // milliseconds
const noticing = 2000;

/** @typedef {Map<Element, {box: DOMRect, command: string, decides: boolean}>} Buttons */

/** @type {Set<DOMRect[]>} */
const unsettled = new Set();

/** @returns {Buttons} */
function buttons() {
  const all = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll("main :is(.decide, form[data-api]) button")]);
  return new Map(all.map((button) => {
    const hidden = [...(button.form?.querySelectorAll("input[type=hidden]:not([data-own])") ?? [])].map((field) => field.getAttribute("value"));
    const command = [button.dataset.api ?? button.form?.dataset.api, ...hidden].join(" ");
    return [button, { box: button.getBoundingClientRect(), command, decides: !!button.closest(".decide") }];
  }));
}

/**
 * Returns the buttons in one set that the other does not have at the same place, for the same command.
 * @param {Buttons} these
 * @param {Buttons} those
 */
function differing(these, those) {
  return [...these].flatMap(([button, one]) => {
    const other = those.get(button);
    return other?.command === one.command && Math.hypot(other.box.x - one.box.x, other.box.y - one.box.y) < 2 ? [] : [one];
  });
}

/**
 * @param {DOMRect} a
 * @param {DOMRect} b
 */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/**
 * @param {{box: DOMRect}[]} places
 * @param {number} milliseconds
 */
function unsettle(places, milliseconds) {
  if (places.length === 0) return;
  const boxes = places.map(({ box }) => box);
  unsettled.add(boxes);
  document.body.classList.add("settling");
  setTimeout(() => {
    unsettled.delete(boxes);
    document.body.classList.toggle("settling", unsettled.size > 0);
  }, milliseconds);
}

/** @param {() => void} update */
export function steadily(update) {
  const before = buttons();
  keepingPlaces(update);
  const after = buttons();
  const [left, arrived] = [differing(before, after), differing(after, before)];
  unsettle([...left, ...arrived].filter(({ decides }) => decides), settling);
  unsettle(arrived.filter((now) => left.some((then) => then.command !== now.command && overlap(then.box, now.box))), noticing);
}

/** @param {MouseEvent} event */
function ignoreIfUnsettled(event) {
  const { clientX: x, clientY: y, detail } = event;
  // A key's press has no detail, and goes to the button that has the focus, wherever that is.
  if (detail === 0 || ![...unsettled].flat().some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", ignoreIfUnsettled, { capture: true });
