// Forms that hold lists. A [data-list] is a list of its entries, and a field's name is a path from the nearest .entry.

import { Problem } from "./api.js";
import { bodyOf } from "./fields.js";

/** @typedef {import("./morph.js").Field} Field */

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
export const all = (root, selector) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {Element} element */
export const scopeOf = (element) => element.parentElement?.closest(".entry, [data-section], form");

/** @param {Element} list */
const entriesOf = (list) => all(list, ":scope > .entry");

/**
 * Returns the path by which the API names a field, a list or an entry.
 * @param {HTMLElement} element
 * @returns {string}
 */
function pathOf(element) {
  if (element.matches(".entry")) {
    const list = /** @type {HTMLElement} */ (element.parentElement);
    return `${pathOf(list)}[${entriesOf(list).indexOf(element)}]`;
  }
  const name = element.dataset.list ?? element.getAttribute("name") ?? "";
  const entry = /** @type {HTMLElement | null} */ (element.closest(".entry"));
  return entry ? `${pathOf(entry)}.${name}` : name;
}

/**
 * Returns what a form, a section of it or an entry says.
 * @param {HTMLElement} scope
 * @returns {Record<string, any>}
 */
export function read(scope) {
  const own = (/** @type {string} */ selector) => all(scope, selector).filter((e) => scopeOf(e) === scope);
  let value;
  try {
    value = bodyOf(/** @type {Field[]} */ (own("[name]:enabled")));
  } catch (error) {
    if (error instanceof Problem && scope.matches(".entry")) for (const fault of error.errors) fault.field = `${pathOf(scope)}.${fault.field}`;
    throw error;
  }
  for (const list of own("[data-list]")) {
    const path = (list.dataset.list ?? "").split(".");
    const last = /** @type {string} */ (path.pop());
    path.reduce((object, step) => (object[step] ??= {}), value)[last] = entriesOf(list).map(read);
  }
  return value;
}

/**
 * Returns the field that a path names, or failing that the nearest thing round it.
 * @param {HTMLFormElement} form
 * @param {string} path
 */
function placeOf(form, path) {
  const places = all(form, "[name]:enabled, [data-list], .entry").map((element) => ({ element, at: pathOf(element) }));
  const around = places.filter(({ at }) => path === at || path.startsWith(`${at}.`) || path.startsWith(`${at}[`));
  return around.sort((a, b) => b.at.length - a.at.length)[0];
}

/**
 * Puts each fault at its field, and returns the place of the first. If any has no place, it does nothing.
 * @param {HTMLFormElement} form
 * @param {import("./api.js").FieldFault[]} errors
 */
export function markFaults(form, errors) {
  const faults = errors.map((fault) => ({ ...fault, place: placeOf(form, fault.field) }));
  if (faults.length === 0 || faults.some((fault) => !fault.place)) return null;
  faults.forEach(({ field, message, place: { element, at } }, i) => {
    const isField = element.matches("[name]");
    const note = Object.assign(document.createElement("span"), { id: `fault-${i}`, className: "fault", role: "alert" });
    note.textContent = `${isField && field === at ? "This" : field} ${message}.`;
    element.after(note);
    element.closest("details")?.setAttribute("open", "");
    if (!isField) return;
    element.ariaInvalid = "true";
    element.setAttribute("aria-errormessage", note.id);
  });
  return faults[0].place.element;
}

/** @param {MouseEvent} event */
function editList({ target }) {
  if (!(target instanceof HTMLButtonElement)) return;
  const list = target.closest("[data-list]");
  const entry = target.closest(".entry");
  if (!list) return;
  if (target.value === "add") {
    const template = /** @type {HTMLTemplateElement} */ (list.querySelector(":scope > template"));
    template.before(template.content.cloneNode(true));
    all(entriesOf(list).at(-1) ?? list, "[name]")[0].focus();
  } else if (target.value === "remove") {
    entry?.remove();
    all(list, ":scope > button")[0].focus();
  } else if (target.value === "raise" && entry?.previousElementSibling) {
    entry.after(entry.previousElementSibling);
  }
}

addEventListener("click", editList);
