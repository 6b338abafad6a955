// Keeps a live update from turning a click into a decision that nobody meant. For a moment after a button that decides
// has come, gone or moved, a click where it is, or was, does nothing: on the canvas, even one beside a button can accept.

const settling = 500; // milliseconds

/** @type {Set<DOMRect[]>} */
const unsettled = new Set();

const places = () => new Map([...document.querySelectorAll("main .decide button")].map((button) => [button, button.getBoundingClientRect()]));

/**
 * Returns the places in one set at which the other does not have the same button.
 * @param {Map<Element, DOMRect>} these
 * @param {Map<Element, DOMRect>} those
 */
function differing(these, those) {
  return [...these].flatMap(([button, box]) => {
    const other = those.get(button);
    return other && Math.hypot(other.x - box.x, other.y - box.y) < 2 ? [] : [box];
  });
}

/** @param {() => void} update */
export function steadily(update) {
  const before = places();
  update();
  const after = places();
  const boxes = [...differing(before, after), ...differing(after, before)];
  if (boxes.length === 0) return;
  unsettled.add(boxes);
  document.body.classList.add("settling");
  setTimeout(() => {
    unsettled.delete(boxes);
    document.body.classList.toggle("settling", unsettled.size > 0);
  }, settling);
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
