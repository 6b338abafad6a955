// Keeps the version that the builder has really been shown, and says what moving on would accept.
//
// Being in the page is not enough: a proposal may arrive far down a long document, in a hidden tab, or just ahead of a click.
// The version advances only once every proposal that answers the builder's turns has stayed on the screen for a moment.

const glance = 300; // milliseconds

let version = 0;
let timer = 0;

/**
 * For how many glances in a row each proposal has been on the screen. At two it has been shown, for good.
 * @type {Map<string, number>}
 */
const glances = new Map();

/**
 * The proposals that had been filed by that version.
 * @type {Set<string>}
 */
let covered = new Set();

const mine = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".proposal[data-mine]")]).filter((p) => !p.closest("[data-gone]"));

/** @param {Element} proposal */
const shown = (proposal) => (glances.get(proposal.id) ?? 0) >= 2;

/** Returns what to send as `seen`. While a decision is on its way, moving on must not overtake it. */
export const seen = () => (document.querySelector(".proposal [aria-busy=true]") ? 0 : version);

/** Reports whether moving on could accept anything. */
export const atStake = () => mine().some((proposal) => covered.has(proposal.id));

/** @param {Element} proposal */
function onScreen(proposal) {
  const box = (proposal.firstElementChild ?? proposal).getBoundingClientRect();
  const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
  const uncovered = () => proposal.contains(document.elementFromPoint(box.left + box.width / 2, (top + bottom) / 2));
  return !document.hidden && bottom - top >= Math.min(box.height - 1, innerHeight / 3) && uncovered();
}

function look() {
  timer = 0;
  for (const proposal of mine()) {
    if (!shown(proposal)) glances.set(proposal.id, onScreen(proposal) ? (glances.get(proposal.id) ?? 0) + 1 : 0);
  }
  reckon();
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
    unseen.length > 0 && `${counted(unseen.length)} not yet seen.`,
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
