// The guided form for a new buildout. It has the API check each section before going on, and puts each fault at its field.
//
// A field's name is a path from the nearest .entry, or else from the bundle. A [data-list] is a list of its entries.

import { call, newKey, Problem } from "./api.js";
import { bodyOf, complain, say } from "./forms.js";

/** @typedef {import("./morph.js").Field} Field */

/**
 * @param {ParentNode} root
 * @param {string} selector
 */
const all = (root, selector) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @param {Element} element */
const scopeOf = (element) => element.parentElement?.closest(".entry, [data-section]");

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
 * Returns what a section or an entry says.
 * @param {HTMLElement} scope
 * @returns {Record<string, any>}
 */
function read(scope) {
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

/** @param {Event} event */
function changeStepType({ target }) {
  if (!(target instanceof HTMLSelectElement) || target.name !== "type") return;
  for (const fields of all(scopeOf(target) ?? target, "[data-of]")) fields.toggleAttribute("disabled", fields.dataset.of !== target.value);
}

/** @param {HTMLFormElement} form */
function guide(form) {
  const sections = all(form, "[data-section]");
  const marks = all(document, ".sections button");
  const [back, onward] = all(form, "#back, #onward");
  const { workspace, check = "", create = "", board } = form.dataset;
  const key = newKey();
  let current = 0;
  let begun = false;

  /** @param {number} index */
  function show(index) {
    current = index;
    sections.forEach((section, i) => {
      section.hidden = i !== index;
      marks[i].toggleAttribute("disabled", i >= index);
      marks[i].ariaCurrent = i === index ? "step" : null;
    });
    for (const opening of all(document, "[data-opening]")) opening.hidden = index > 0;
    back.hidden = index === 0;
    onward.textContent = index === sections.length - 1 ? "Create the buildout" : "Continue";
    for (const names of all(form, "[data-names]")) {
      const declared = /** @type {Field[]} */ (all(form, `[data-list="${names.dataset.names}"] [name=name]`));
      names.replaceChildren(...declared.map((field) => new Option(field.value)));
    }
  }

  /** @param {number} index */
  function go(index) {
    show(index);
    scrollTo(0, 0);
    all(sections[index], "h2")[0].focus({ preventScroll: true });
  }

  /** @param {unknown} error */
  function mark(error) {
    if (!(error instanceof Problem)) throw error;
    const faults = error.errors.map((fault) => ({ ...fault, place: placeOf(form, fault.field) }));
    if (faults.length === 0 || faults.some((fault) => !fault.place)) return complain(form, error);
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
    const first = faults[0].place.element;
    show(sections.findIndex((section) => section.contains(first)));
    (all(form, "[aria-invalid]")[0] ?? all(first, "button")[0])?.focus();
  }

  /** @param {SubmitEvent} event */
  async function proceed(event) {
    event.preventDefault();
    const fields = /** @type {Field[]} */ (all(sections[current], "[name]"));
    if (form.ariaBusy || !fields.every((field) => field.reportValidity())) return;
    for (const note of all(form, ".fault")) note.remove();
    say(form, "problem", "");
    form.ariaBusy = "true";
    try {
      const checked = current;
      const bundle = Object.assign({}, ...sections.slice(0, checked + 1).map(read));
      await call(check, { section: sections[checked].dataset.section, bundle });
      if (checked < sections.length - 1) return go(checked + 1);
      const { id } = await call(create, { ...bundle, workspace_id: workspace }, { "Idempotency-Key": key });
      begun = false;
      location.replace(`${board}/${id}/versions/1`);
    } catch (error) {
      mark(error);
    } finally {
      form.ariaBusy = null;
    }
  }

  form.addEventListener("submit", proceed);
  form.addEventListener("click", editList);
  form.addEventListener("change", changeStepType);
  form.addEventListener("input", () => (begun ||= current > 0));
  back.addEventListener("click", () => go(current - 1));
  marks.forEach((button, i) => button.addEventListener("click", () => go(i)));
  addEventListener("beforeunload", (event) => begun && event.preventDefault());
  show(0);
}

const form = document.querySelector("form#bundle");
if (form instanceof HTMLFormElement) guide(form);
