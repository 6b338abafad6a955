// Keeps the version that the builder has really been shown, and says what moving on would accept.
//
// Being in the page is not enough: a proposal may arrive far down a long document, in a hidden tab, or just ahead of a click.
// The version advances only once all that the answers to the builder's turns would change has stayed on the screen for a moment.

const glance = 300; // milliseconds

let version = 0;
let timer = 0;

/**
 * A spot is a part of the way down a change, with the number of glances in a row for which it has been on the screen.
 * @typedef {{change: HTMLElement, part: number, glances: number}} Spot
 */

/**
 * The spots of each proposal that have not yet had two glances.
 * @type {WeakMap<Element, Spot[]>}
 */
const owed = new WeakMap();

const changes = "ins, del, tr[data-op]:not([data-op=equal])";
const stride = 150; // pixels between spots, at most

/**
 * The proposals that had been filed by that version.
 * @type {Set<string>}
 */
let covered = new Set();

const mine = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".proposal[data-mine]")]).filter((p) => !p.closest("[data-gone]"));

/** @param {Element} proposal */
const shown = (proposal) => owed.get(proposal)?.length === 0;

/** Returns what to send as `seen`. While a decision is on its way, moving on must not overtake it. */
export const seen = () => (document.querySelector(".proposal [aria-busy=true]") ? 0 : version);

/** Reports whether moving on could accept anything. */
export const atStake = () => mine().some((proposal) => covered.has(proposal.id));

/**
 * @param {Element} proposal
 * @returns {Spot[]}
 */
function spotsOf(proposal) {
  const struck = document.querySelectorAll(`[data-struck~="${CSS.escape(proposal.id.replace("proposal-", ""))}"] del`);
  const marked = /** @type {HTMLElement[]} */ ([...proposal.querySelectorAll(`.redline :is(${changes})`), ...struck]);
  return (marked.length > 0 ? marked : [/** @type {HTMLElement} */ (proposal.firstElementChild)]).flatMap((change) => {
    const steps = Math.ceil(change.offsetHeight / stride) || 1;
    return Array.from({ length: steps + 1 }, (_, step) => ({ change, part: step / steps, glances: 0 }));
  });
}

/**
 * Returns how far below the top of the window a spot is.
 * @param {Spot} spot
 */
function heightOf({ change, part }) {
  const { top, height } = change.getBoundingClientRect();
  return top + 2 + part * Math.max(height - 4, 0);
}

/** @param {Element} proposal */
function glanceAt(proposal) {
  const { top, bottom } = proposal.getBoundingClientRect();
  if (!owed.has(proposal) && (bottom < 0 || top > innerHeight)) return;
  // A folio that would go with a module may have been drawn again, and must then be seen again.
  const earlier = owed.get(proposal);
  const spots = earlier?.every(({ change }) => change.isConnected) ? earlier : spotsOf(proposal);
  for (const spot of spots) {
    const holder = spot.change.closest(".proposal, .folio") ?? proposal;
    const box = holder.getBoundingClientRect();
    const uncovered = !document.hidden && holder.contains(document.elementFromPoint(box.left + box.width / 2, heightOf(spot)));
    spot.glances = uncovered ? spot.glances + 1 : 0;
  }
  owed.set(proposal, spots.filter((spot) => spot.glances < 2));
}

function look() {
  timer = 0;
  for (const proposal of mine()) glanceAt(proposal);
  reckon();
}

/**
 * Scrolls to the first part of a proposal that has not been seen, or else to its start.
 * @param {Element} proposal
 */
export function reveal(proposal) {
  proposal.scrollIntoView({ block: "start" });
  const [next] = shown(proposal) ? [] : (owed.get(proposal) ?? spotsOf(proposal));
  if (next && heightOf(next) > innerHeight / 2) scrollBy(0, heightOf(next) - innerHeight / 4);
}

/** @param {number} count */
const counted = (count) => `${count} proposal${count === 1 ? "" : "s"}`;

function reckon() {
  const proposals = mine();
  const unseen = proposals.filter((proposal) => !shown(proposal));
  const drawn = Number(document.getElementById("desk")?.dataset.version ?? 0);
  if (unseen.length > 0) timer ||= setTimeout(look, glance);
  else if (drawn > 0) [version, covered] = [drawn, new Set(proposals.map((proposal) => proposal.id))];
  if (drawn === 0) [version, covered] = [0, new Set()];

  for (const proposal of proposals) {
    proposal.dataset.client = "data-covered";
    proposal.toggleAttribute("data-covered", covered.has(proposal.id));
  }
  const accepted = proposals.filter((proposal) => proposal.matches("[data-covered]:not([data-outdone])")).length;
  const text = [
    accepted > 0 && `Moving on accepts ${counted(accepted)}: selecting another folio, making an edit, or asking again.`,
    unseen.length > 0 && `${counted(unseen.length)} not yet seen whole.`,
  ].filter(Boolean).join(" ");
  const notice = document.getElementById("moving-on");
  if (!notice?.firstElementChild || notice.firstElementChild.textContent === text) return;
  notice.firstElementChild.textContent = text;
  notice.hidden = !text;
}

/** Returns the proposal to look at next: one not yet seen, or else each in turn. */
export function nextProposal() {
  const proposals = mine();
  const next = proposals.find((proposal) => !shown(proposal)) ?? proposals[turn++ % proposals.length];
  return next ?? null;
}
let turn = 0;

document.addEventListener("docket:refreshed", reckon);
reckon();
