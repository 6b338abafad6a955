// The one form that is open on the canvas: a folio's editor, or a new folio.

import { call, Problem } from "./api.js";
import { bodyOf } from "./fields.js";
import { complain, say } from "./forms.js";
import { refresh } from "./live.js";
import { dirty } from "./morph.js";
import { seen } from "./documents-sight.js";
import { beneath, idOf } from "./documents-tree.js";

/** @typedef {import("./documents-tree.js").Card} Card */
/** @typedef {HTMLInputElement | HTMLTextAreaElement} Text */

const documentID = document.getElementById("desk")?.dataset.document;

/** @param {string} command */
export const route = (command) => `POST /api/v1/documents/${documentID}/${command}`;

/**
 * Resolves once the page shows a command's effect. The websocket has often begun a refresh that will, and a long document
 * should not wait for a second.
 * @param {{version: number}} answer
 * @returns {Promise<void>}
 */
export function drawn({ version }) {
  const reached = () => Number(document.getElementById("desk")?.dataset.version) >= version;
  return new Promise((resolve) => {
    if (reached()) return resolve();
    const check = () => reached() && resolve();
    document.addEventListener("docket:refreshed", check);
    refresh().then(() => {
      document.removeEventListener("docket:refreshed", check);
      resolve();
    });
  });
}

const current = () => /** @type {HTMLFormElement | null} */ (document.querySelector("#canvas .editor"));

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export const fieldOf = (form, name) => /** @type {Text} */ (form.elements.namedItem(name));

/** Closes the form, unless something has been typed in it. Reports whether none is open now. */
export function closeIfClean() {
  const form = current();
  if (form && !dirty(form)) form.remove();
  return !current();
}

/** Closes the form, and reports whether the builder let it go. */
export function cancel() {
  if (closeIfClean()) return true;
  if (!confirm("Discard what you have typed?")) return null;
  current()?.remove();
  refresh(); // its card may have been kept only for its sake
  return true;
}

/** Makes way for another form, or else leads back to the one that is unsaved. */
function makeWay() {
  const form = closeIfClean() ? null : current();
  if (form) {
    say(form, "problem", "Save or cancel this first.");
    write(form);
  }
  return !form;
}

/** @param {HTMLFormElement} form */
function write(form) {
  const area = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea:enabled"));
  area.focus({ preventScroll: true });
  area.setSelectionRange(area.value.length, area.value.length);
  form.scrollIntoView({ block: "nearest" });
}

/**
 * Fetches a folio's form, filled in as the folio is now.
 * @param {Card} card
 */
async function formOf(card) {
  const response = await fetch(`/dashboard/documents/${documentID}/editor/${idOf(card)}`).catch(() => null);
  const form = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html").querySelector("form.editor");
  if (form instanceof HTMLFormElement) return form;
  const reason = response?.status === 404 ? "This folio has been removed." : response?.redirected ? "You are signed out." : "Docket cannot be reached just now.";
  throw new Problem({ status: response?.status ?? 0, code: "failed", detail: `${reason} Nothing that you typed is lost.` });
}

/**
 * @param {Card} card
 * @param {() => void} saved
 */
export async function edit(card, saved) {
  const form = await formOf(card);
  if (!makeWay()) return;
  card.append(form);
  write(form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const outcome = await save(card, form);
      if (!outcome) return;
      await drawn(outcome);
      if (!dirty(form)) form.remove(); // more may have been typed meanwhile
      if (document.activeElement === document.body) saved();
    } catch (error) {
      complain(form, error);
    } finally {
      form.ariaBusy = null;
    }
  });
}

/** How often a save starts again because something else in the document changed under it. */
const attempts = 8;

/**
 * Returns what the folio said in a field when a form was made. That is not what the field opened with, if that was a proposal.
 * @param {HTMLFormElement} form
 * @param {Text} field
 */
function storedIn(form, field) {
  const stored = field instanceof HTMLTextAreaElement ? form.querySelector("template.stored") : null;
  return stored instanceof HTMLTemplateElement ? (stored.content.textContent ?? "") : fieldOf(form, field.name).defaultValue;
}

/**
 * Sends the changed fields as one command, unless someone else has changed one of them too. If-Match covers the whole document,
 * so the folio is read afresh and compared, and the match only closes the gap between that and the write. Returns null at a conflict.
 * @param {Card} card
 * @param {HTMLFormElement} form
 */
async function save(card, form) {
  const sight = seen();
  const [name, body] = /** @type {Text[]} */ ([...form.querySelectorAll("[data-op]")]);
  // A rename alone would make stale the proposal whose text the form shows.
  const fields = [body, name].filter((field) => dirty(field) || (field === body && dirty(name) && "proposed" in form.dataset));
  say(form, "problem", "");
  form.querySelector(".theirs")?.remove();
  if (fields.length === 0) return { version: 0 };
  const values = fields.map((field) => field.value);
  const change = { ...bodyOf(fields).change, op: fields[0].dataset.op, folio_id: idOf(card) };

  for (let attempt = 1; ; attempt++) {
    const now = await formOf(card);
    const contested = fields.find((field, i) => ![storedIn(form, field), field.defaultValue, values[i]].includes(storedIn(now, field)));
    if (contested) {
      showConflict(form, contested, storedIn(now, contested));
      return null;
    }
    try {
      const answer = await call(route("changes"), { change, seen: sight }, { "If-Match": `"${now.dataset.version}"` });
      for (const [i, field] of fields.entries()) rebase(field, values[i]);
      return answer;
    } catch (error) {
      if (!(error instanceof Problem) || error.status !== 412 || attempt === attempts) throw error;
    }
  }
}

/**
 * Changes what a field is compared with, and not what it holds.
 * @param {Text} field
 * @param {string} base
 */
function rebase(field, base) {
  const { value } = field;
  field.defaultValue = base;
  if (field.value !== value) field.value = value;
}

/**
 * Shows the other version beside the builder's own. Saving over it has a button of its own, which a double click cannot reach.
 * @param {HTMLFormElement} form
 * @param {Text} field
 * @param {string} theirs
 */
function showConflict(form, field, theirs) {
  say(form, "problem", "Not saved: this changed while you were editing, and now reads as below. Bring what you want of it into yours, or cancel to keep it.");
  const other = Object.assign(document.createElement("div"), { className: "theirs stack" });
  const replace = Object.assign(document.createElement("button"), { className: "danger", textContent: "Replace it with mine" });
  replace.addEventListener("click", () => rebase(field, theirs));
  other.append(Object.assign(document.createElement("div"), { className: "exact scrolled", textContent: theirs, tabIndex: 0 }), replace);
  form.append(other);
  other.scrollIntoView({ block: "nearest" });
}

/**
 * Opens the form for a new folio, where it would land: after a block, and first in anything else unless the builder says.
 * @param {Card} card
 * @param {(id: string) => void} inserted
 */
export function insert(card, inserted) {
  if (!makeWay()) return;
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("new-folio"));
  const form = /** @type {HTMLFormElement} */ (document.importNode(template.content, true).firstElementChild);
  const where = /** @type {HTMLSelectElement} */ (form.querySelector(".where select"));
  const { kind } = card.dataset;
  if (kind !== "module") where.parentElement?.remove();

  const position = () => {
    const inside = kind === "document" || (kind === "module" && where.value === "inside");
    fieldOf(form, "change.parent_id").value = inside ? idOf(card) : "";
    fieldOf(form, "change.after_id").value = inside ? "" : idOf(card);
    const [first] = beneath(card);
    form.dataset.indent = (inside && first ? first : card).dataset.indent;
    const last = (inside ? first?.matches("[data-leads]") && first : beneath(card).at(-1)) || card;
    // A table's cell is no place for a form that is about more than the cell.
    let before = /** @type {Element} */ (last);
    while (!before.parentElement?.contains(card)) before = before.parentElement ?? card;
    before.after(form);
  };
  position();
  write(form);
  where.addEventListener("change", () => {
    position();
    where.focus();
  });
  form.addEventListener("change", () => {
    for (const set of form.querySelectorAll("fieldset")) set.hidden = set.disabled = set.dataset.kind !== fieldOf(form, "change.kind").value;
  });
  // The form goes once it is sent, and would take with it whatever was typed meanwhile.
  form.addEventListener("beforeinput", (event) => form.ariaBusy === "true" && event.preventDefault());
  // It stays the same through retries, which then keep their idempotency key.
  form.addEventListener("submit", () => (fieldOf(form, "seen").value ||= String(seen())));
  form.addEventListener("docket:sent", async (event) => {
    const answer = /** @type {CustomEvent<import("./api.js").Answer>} */ (event).detail;
    form.remove();
    await drawn(answer);
    inserted(answer.id);
  });
}

addEventListener("beforeunload", (event) => {
  const form = current();
  if (form && dirty(form)) event.preventDefault();
});
