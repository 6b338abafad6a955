// Brings a part of the page into line with a newer rendering of it, and takes nothing from whoever is using it.
//
//   id          pairs an element with its newer self, wherever it has moved among its siblings
//   data-rev    while it stays the same, the element is not looked into
//   data-own    the element belongs to a script: it is neither changed nor removed
//   data-client names, with spaces between, the attributes that a script has set

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

const fields = "input, textarea, select";

/**
 * Reports whether someone has changed a field from what the server gave it.
 * @param {Field} field
 */
function touched(field) {
  if (field instanceof HTMLSelectElement) {
    const given = [...field.options].findIndex((option) => option.defaultSelected);
    return field.options.length > 0 && field.selectedIndex !== Math.max(given, 0);
  }
  if (field instanceof HTMLInputElement && (field.type === "checkbox" || field.type === "radio")) {
    return field.checked !== field.defaultChecked;
  }
  return field.value !== field.defaultValue;
}

/**
 * Reports whether an element holds anything that is half typed.
 * @param {Element} element
 */
export function dirty(element) {
  return [element, ...element.querySelectorAll(fields)].some((e) => e.matches(fields) && touched(/** @type {Field} */ (e)));
}

/**
 * @param {Element} old
 * @param {Element} next It is used up.
 */
export function morph(old, next) {
  const revision = next.getAttribute("data-rev");
  if (old.hasAttribute("data-own") || (revision !== null && revision === old.getAttribute("data-rev") && !old.hasAttribute("data-gone"))) return;
  if (old.matches(fields) && touched(/** @type {Field} */ (old))) return;

  const kept = ["open", "aria-busy", "aria-invalid", "data-client", ...(old.getAttribute("data-client") ?? "").split(" ")];
  // What is being typed was begun on the version that was shown then.
  if (old.hasAttribute("data-if-match") && dirty(old)) kept.push("data-if-match");
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name) && !kept.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value && !kept.includes(name)) old.setAttribute(name, value);
  }
  morphChildren(old, next);
  // A field that has been typed in, even if only to put it back, no longer follows its default by itself.
  const isText = old instanceof HTMLTextAreaElement || (old instanceof HTMLInputElement && old.type === "text");
  if (isText && touched(old)) old.value = old.defaultValue;
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function morphChildren(old, next) {
  /** @type {Map<string, ChildNode[]>} */
  const unpaired = new Map();
  for (const child of [...old.childNodes].reverse()) {
    const key = keyOf(child);
    const alike = unpaired.get(key) ?? [];
    alike.push(child);
    unpaired.set(key, alike);
  }
  const wanted = [...next.childNodes].map((child) => {
    const twin = unpaired.get(keyOf(child))?.pop();
    if (twin instanceof Element) morph(twin, /** @type {Element} */ (child));
    else if (twin && twin.nodeValue !== child.nodeValue) twin.nodeValue = child.nodeValue;
    return twin ?? child;
  });

  for (const left of [...unpaired.values()].flat()) {
    if (!(left instanceof Element)) left.remove();
    else if (left.hasAttribute("data-own")) continue;
    else if (dirty(left)) left.setAttribute("data-gone", "");
    else left.remove();
  }

  // Moving an element would take its focus, so the one that has it stays, and the others go round it.
  const order = new Set(wanted);
  let at = old.firstChild;
  for (const node of wanted) {
    while (at && !order.has(at)) at = at.nextSibling;
    if (node === at || (node.parentNode === old && node.contains(document.activeElement))) at = node.nextSibling;
    else old.insertBefore(node, at);
  }
}

/** @param {ChildNode} node */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  if (node.id) return `${node.nodeName}#${node.id}`;
  if (node.hasAttribute("data-own")) return "own";
  return [node.nodeName, node.getAttribute("name"), node.getAttribute("data-api"), node.classList[0]].join(" ");
}
