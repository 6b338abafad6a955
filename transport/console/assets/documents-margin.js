// Keeps what is in the margin beside its text. Where there is not room for all, the one that is being read has its place,
// and the others make way.

const gap = 6; // pixels

/**
 * How far each has been moved from where it falls, and how far below its text that puts it.
 * @type {WeakMap<Element, {shift: number, drop: number}>}
 */
const placed = new WeakMap();

/**
 * The folio or the proposal that is being read.
 * @type {Element | null}
 */
let read = null;

/** @param {HTMLElement} aside */
const textOf = (aside) => aside.closest(".proposal") ?? document.getElementById(aside.dataset.about ?? "") ?? aside;

/** How far what is being read has risen, and the heights for which that was worked out. Scrolling alone moves nothing. */
let lifted = { fit: "", by: 0 };

/**
 * Returns how far some must rise to be clear of the place to write, or as far as the window allows.
 * @param {{level: number, top: number, height: number}[]} own
 */
function clearance(own) {
  const end = own.at(-1);
  if (!end || own[0].level > innerHeight) return 0;
  const covered = end.top + end.height - (document.getElementById("panel")?.getBoundingClientRect().top ?? innerHeight);
  const room = own[0].top - Math.max(document.getElementById("bar")?.getBoundingClientRect().bottom ?? 0, 0);
  return Math.max(Math.min(covered, room), 0);
}

/** @param {boolean} afresh Unless the reader has asked for it, no verdict rises into the place of one that has gone. */
function arrange(afresh) {
  const draft = document.getElementById("draft");
  if (!draft) return;
  const asides = /** @type {HTMLElement[]} */ ([...draft.querySelectorAll(".aside")]);
  const beside = asides.length > 0 && getComputedStyle(asides[0]).position === "absolute";
  const items = asides.map((aside) => {
    const [box, text, last] = [aside.getBoundingClientRect(), textOf(aside), placed.get(aside)];
    const level = text.getBoundingClientRect().top;
    const held = !afresh && last && aside.matches(".verdict") ? Math.max(last.drop, 0) : 0;
    return { aside, text, level, top: level + held, height: box.height + gap, falls: box.top - (last?.shift ?? 0) };
  }).sort((a, b) => Math.round(a.level - b.level));

  const own = items.filter(({ text }) => text === read || text.parentElement === read);
  const first = items.indexOf(own[0]);
  for (const [i, item] of items.entries()) {
    if (i > 0 && i !== first) item.top = Math.max(item.top, items[i - 1].top + items[i - 1].height);
  }
  const fit = [document.getElementById("panel")?.offsetHeight, ...own.map(({ height }) => Math.round(height))].join();
  if (afresh || fit !== lifted.fit) lifted = { fit, by: clearance(own) };
  for (const item of own) item.top -= lifted.by;
  for (let i = first - 1; i >= 0; i--) items[i].top = Math.min(items[i].top, items[i + 1].top - items[i].height);

  const last = items.at(-1);
  const needed = beside && last ? last.top + last.height + (document.getElementById("panel")?.offsetHeight ?? 0) - draft.getBoundingClientRect().top : 0;
  for (const { aside, level, top, falls } of items) {
    const shift = beside ? top - falls : 0;
    if (!placed.has(aside)) sizes.observe(aside);
    placed.set(aside, { shift, drop: beside ? top - level : 0 });
    aside.dataset.client = "style";
    aside.style.translate = `0 ${shift}px`;
  }
  draft.dataset.client = "style";
  draft.style.minHeight = `${Math.max(needed, 0)}px`;
}

const sizes = new ResizeObserver((changes) => {
  for (const { target } of changes) if (!target.isConnected) sizes.unobserve(target);
  arrange(false);
});

/**
 * Puts what belongs to a folio or a proposal level with it.
 * @param {Element} text
 */
export function attend(text) {
  read = text;
  arrange(true);
}

function follow() {
  for (const part of document.querySelectorAll("#canvas, #panel")) sizes.observe(part);
  arrange(false);
}
document.addEventListener("docket:refreshed", follow);
addEventListener("resize", () => arrange(true));
follow();
