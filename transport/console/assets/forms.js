// Sends forms to the API. On a form, or on the button that submits it:
//
//   data-api       "METHOD /path", where {name} is taken from the field of that name
//   data-then      where to go afterwards, with {name} from the answer; by default the page is refreshed
//   data-confirm   a question to ask first
//   data-done      what to say afterwards, with {name} from the answer, and {origin}. A <template> in the form can say it with markup
//   data-undo      for a secret that is answered once: the call that withdraws it, if only a repeat of the answer arrives
//   data-if-match  the version that the thing must still have
//
// fields.js and lists.js say how the body is read. A field with data-media is itself the body, a file or text of that
// media type, and the other fields then go in the query. data-unless-text is the type for a word processor's file.
//
// A form is told "docket:sent", with the answer, once it has succeeded.

import { call, newKey, Problem } from "./api.js";
import { bodyOf } from "./fields.js";
import { markFaults, read } from "./lists.js";
import { refresh } from "./live.js";

/** @typedef {import("./morph.js").Field} Field */

/**
 * The key of each form's last request whose outcome is not known. Sending the same again cannot repeat its effect.
 * @type {WeakMap<HTMLFormElement, {request: string, key: string}>}
 */
const unsettled = new WeakMap();

/**
 * @param {string} template
 * @param {(name: string) => string} value
 */
const fill = (template, value) => template.replace(/\{([\w.]+)\}/g, (_, name) => value(name));

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {Field[]} */ ([...form.querySelectorAll(":is(input, textarea, select)[name]:enabled")]);

/**
 * @param {HTMLFormElement} form
 * @param {string} template
 * @returns {{route: string, body: unknown}}
 */
function requestOf(form, template) {
  const all = fieldsOf(form);
  const route = fill(template, (name) => encodeURIComponent(all.find((f) => f.name === name)?.value ?? ""));
  const fields = all.filter((f) => !template.includes(`{${f.name}}`));
  const upload = fields.find((f) => f.dataset.media);
  if (!upload) return { route, body: form.querySelector("[data-list]") ? read(form) : bodyOf(fields) };
  const content = upload instanceof HTMLInputElement ? (upload.files?.[0] ?? "") : upload.value;
  const query = new URLSearchParams(bodyOf(fields.filter((f) => f !== upload)));
  const binary = content instanceof File && /\.(docx?|pdf|rtf|odt)$/i.test(content.name);
  return { route: `${route}?${query}`, body: new Blob([content], { type: (binary && upload.dataset.unlessText) || upload.dataset.media }) };
}

/**
 * Says something at the end of a form, in place of whatever was said there before.
 * @param {Element} form
 * @param {"problem" | "done"} kind
 * @param {string | DocumentFragment} text
 */
export function say(form, kind, text) {
  for (const note of form.querySelectorAll(".fault")) note.remove();
  form.querySelector(":scope > [data-said]")?.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
  if (!text) return;
  const said = Object.assign(document.createElement(typeof text === "string" ? "p" : "div"), { className: kind, role: kind === "problem" ? "alert" : "status" });
  said.append(text);
  said.dataset.own = said.dataset.said = "";
  form.append(said);
}

/**
 * Shows a refusal in a form, and marks the fields that it names.
 * @param {HTMLFormElement} form
 * @param {unknown} error
 */
export function complain(form, error) {
  if (!(error instanceof Problem)) throw error;
  say(form, "problem", "");
  if (form.querySelector("[data-list]") && markFaults(form, error.errors)) return /** @type {Field | null} */ (form.querySelector("[aria-invalid]"))?.focus();
  const faults = error.errors.map((e) => `${e.field} ${e.message}.`);
  say(form, "problem", error.code === "invalid" && faults.length > 0 ? faults.join("\n") : error.message);
  const wrong = fieldsOf(form).filter((f) => error.errors.some((e) => e.field === f.name));
  for (const field of wrong) field.ariaInvalid = "true";
  wrong[0]?.focus();
}

/**
 * Goes to another page, and resolves only if this one is come back to. A form that waits for that cannot be sent again while the next page loads.
 * @param {string} address
 * @returns {Promise<void>}
 */
export function leaveFor(address) {
  location.assign(address);
  return new Promise((resolve) => {
    addEventListener("pageshow", () => resolve(), { once: true });
    setTimeout(resolve, 10_000); // or if the loading was stopped
  });
}

/**
 * Returns what a form says once it has succeeded.
 * @param {HTMLFormElement} form
 * @param {string | undefined} text
 * @param {import("./api.js").Answer} answer
 */
function outcome(form, text, answer) {
  const value = (/** @type {string} */ name) => (name === "origin" ? location.origin : String(answer[name]));
  const template = form.querySelector(":scope > template");
  if (!(template instanceof HTMLTemplateElement)) return fill(text ?? "", value);
  const markup = document.importNode(template.content, true);
  for (const code of markup.querySelectorAll("code")) code.textContent = fill(code.textContent ?? "", value);
  return markup;
}

/** @param {SubmitEvent} event */
async function submit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const terms = { ...form.dataset, ...event.submitter?.dataset };
  if (!terms.api || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (terms.confirm && !confirm(terms.confirm))) return;

  form.ariaBusy = "true";
  try {
    const { route, body } = requestOf(form, terms.api);
    const sent = fieldsOf(form).map((field) => ({ field, value: field.value }));
    const request = JSON.stringify([route, sent.map((s) => s.value), body]);
    const earlier = unsettled.get(form);
    const key = earlier?.request === request ? earlier.key : newKey();
    unsettled.set(form, { request, key });
    const answer = await call(route, body, { "Idempotency-Key": key, ...(terms.ifMatch && { "If-Match": `"${terms.ifMatch}"` }) });
    if (terms.undo && !answer.token) {
      await call(fill(terms.undo, (name) => encodeURIComponent(String(answer[name]))));
      throw new Problem({ status: 410, code: "lost", detail: "The first answer was lost, and its token with it, so that token has been withdrawn. Try again." });
    }
    unsettled.delete(form);

    // Whatever was typed while the request was away is not yet sent, and stays.
    if (sent.every((s) => s.field.value === s.value)) form.reset();
    say(form, "done", outcome(form, terms.done, answer));
    form.dispatchEvent(new CustomEvent("docket:sent", { bubbles: true, detail: answer }));
    if (terms.then) await leaveFor(fill(terms.then, (name) => encodeURIComponent(String(answer[name]))));
    else await refresh();
  } catch (error) {
    if (error instanceof Problem && error.status > 0 && error.status < 500) unsettled.delete(form);
    if (!(error instanceof Problem && error.status === 412)) return complain(form, error);
    delete form.dataset.ifMatch; // the refresh gives it the present version
    await refresh();
    say(form, "problem", "This was changed while you were editing, so nothing was saved. Your text is kept. Save again to put it in place of what is there now.");
  } finally {
    form.ariaBusy = null;
  }
}

// On the window, so that an area's own listener comes first.
addEventListener("submit", submit);

// By a double click's second half the first is often over, and another item's button has slid under the pointer.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("form button")) event.preventDefault();
});

// Ctrl+Enter sends what is being written, where there is only one thing to do with it.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || !(event.target instanceof HTMLTextAreaElement)) return;
  const form = event.target.form;
  if (form && !form.matches(".decide")) form.requestSubmit();
});
