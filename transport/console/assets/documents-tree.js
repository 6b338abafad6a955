// Reads a document's tree from its cards, which are in reading order, each with its depth.

/** @typedef {HTMLElement} Card */
/** @typedef {{parent_id: string, after_id?: string}} Place */

export const prefix = "folio-";

/** @param {Card} card */
export const idOf = (card) => card.id.slice(prefix.length);

/** @param {Element} card */
const depthOf = (card) => Number(card.getAttribute("data-depth"));

/** @param {Card | null} card */
const isModule = (card) => card?.dataset.kind === "module";

const cards = /** @type {HTMLCollectionOf<Card>} */ (document.getElementsByClassName("folio"));

/**
 * Goes through the cards on one side of a card, nearest first, and in and out of tables.
 * @param {Card} card
 * @param {"previous" | "next"} way
 */
function* onwards(card, way) {
  const [start, step] = [Array.prototype.indexOf.call(cards, card), way === "next" ? 1 : -1];
  for (let i = start + step; start >= 0 && cards[i]; i += step) if (!cards[i].hasAttribute("data-gone")) yield cards[i];
}

/**
 * Returns the nearest card in one direction that is no deeper than a depth.
 * @param {Card} card
 * @param {"previous" | "next"} way
 */
export function nearest(card, way, depth = Infinity) {
  for (const other of onwards(card, way)) if (depthOf(other) <= depth) return other;
  return null;
}

/**
 * @param {Card} card
 * @param {"previous" | "next"} way
 */
function sibling(card, way) {
  const other = nearest(card, way, depthOf(card));
  return other && depthOf(other) === depthOf(card) ? other : null;
}

/** @param {Card} card */
const parentOf = (card) => nearest(card, "previous", depthOf(card) - 1);

/**
 * Returns the cards beneath one.
 * @param {Card} card
 */
export function beneath(card) {
  const found = [];
  for (const next of onwards(card, "next")) {
    if (depthOf(next) <= depthOf(card)) break;
    found.push(next);
  }
  return found;
}

/**
 * @param {Card | null} parent
 * @param {Card | null} [after]
 * @returns {Place | null}
 */
const place = (parent, after) => parent && { parent_id: idOf(parent), after_id: after ? idOf(after) : undefined };

/**
 * Where each move would take a card, if anywhere.
 * @type {Record<string, (card: Card) => Place | null>}
 */
export const moves = {
  up(card) {
    const before = sibling(card, "previous");
    return before && !("leads" in before.dataset) ? place(parentOf(card), sibling(before, "previous")) : null;
  },
  down(card) {
    const after = sibling(card, "next");
    return after && place(parentOf(card), after);
  },
  out(card) {
    const parent = parentOf(card);
    return parent && place(parentOf(parent), parent);
  },
  in(card) {
    const [before, after] = [sibling(card, "previous"), sibling(card, "next")];
    if (before && isModule(before)) return place(before, beneath(before).findLast((other) => depthOf(other) === depthOf(card) + 1));
    return isModule(after) ? place(after) : null;
  },
};
