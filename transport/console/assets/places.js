// Keeps a card's place when it is decided, by anyone, so that the next card's buttons do not slide under the pointer.
// A card that stays keeps its height, and one that goes leaves a notice of the same size, for as long as the page
// has anything else to decide.

/** @typedef {{top: number, height: number, title: string, parent: Element, earlier: Element[]}} Place `earlier` are the siblings before it. */

const decisions = ":is(article, section.proposal) .decide";

/** @param {Element} decision */
const cardOf = (decision) => /** @type {HTMLElement} */ (decision.closest("article, section"));

/**
 * Measures each card or notice, and all that holds it: the last card may take its section with it.
 * @param {Element[]} cards
 */
function measure(cards) {
  /** @type {Map<Element, Place>} */
  const places = new Map();
  for (const card of cards) {
    const title = card.querySelector("h3")?.textContent ?? "";
    for (let part = card; part.parentElement && !part.matches("main") && !places.has(part); part = part.parentElement) {
      const siblings = [...part.parentElement.children];
      const { top, height } = part.getBoundingClientRect();
      places.set(part, { top, height, title, parent: part.parentElement, earlier: siblings.slice(0, siblings.indexOf(part)) });
    }
  }
  return places;
}

/** @param {Place} place */
function noticeFor({ height, title }) {
  const notice = Object.assign(document.createElement("div"), { className: "vacated" });
  notice.dataset.own = "";
  notice.style.height = `${height}px`;
  for (const textContent of [title, "This has been decided, or withdrawn."]) notice.append(Object.assign(document.createElement("p"), { textContent }));
  return notice;
}

/** @type {Set<Element>} */
const notices = new Set();

/** @type {Set<HTMLElement>} */
const held = new Set();

function release() {
  for (const notice of notices) notice.remove();
  for (const card of held) card.style.minHeight = "";
  notices.clear();
  held.clear();
}

/** @param {() => void} update */
export function keepingPlaces(update) {
  const cards = [...document.querySelectorAll(decisions)].map(cardOf);
  const places = measure([...cards, ...notices].sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1)));
  update();
  const waiting = cards.filter((card) => card.isConnected && card.querySelector(".decide"));
  if (waiting.length === 0) return release();

  for (const card of cards.filter((card) => card.isConnected && !waiting.includes(card))) {
    card.dataset.client = `${card.dataset.client ?? ""} style`;
    card.style.minHeight = `${places.get(card)?.height}px`;
    held.add(card);
  }
  /** @type {Map<Element, Element>} */
  const standIns = new Map();
  for (const [part, place] of places) {
    if ((part.isConnected && !notices.has(part)) || !place.parent.isConnected) continue;
    const notice = notices.has(part) ? part : noticeFor(place);
    const previous = place.earlier.map((sibling) => standIns.get(sibling) ?? sibling).findLast((sibling) => sibling.isConnected);
    if (previous) previous.after(notice);
    else place.parent.prepend(notice);
    standIns.set(part, notice);
    notices.add(notice);
  }
  // More may have changed with the card, such as the text that a proposal stood over. Its notice makes up the difference.
  for (const [part, notice] of standIns) {
    const next = waiting.find((card) => notice.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (notice === part || !next || !(notice instanceof HTMLElement)) continue;
    const moved = next.getBoundingClientRect().top - (places.get(next)?.top ?? 0);
    notice.style.height = `${Math.max(notice.getBoundingClientRect().height - moved, 0)}px`;
  }
}
