// The editor of a version's bundle. It follows what is saved until someone types, and never saves over a change that they have not seen.
//
// If-Match alone would not do: it counts the events of all of a buildout's versions, so another's build would look like a conflict.
// The bundle's digest says whether there is one, and If-Match closes the gap between reading that and saving.

import { call, newKey, Problem } from "./api.js";
import { lineOf } from "./buildouts-yaml.js";
import { complain, leaveFor, say } from "./forms.js";
import { refresh } from "./live.js";

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {HTMLFormElement} form */
function edit(form) {
  const [source, saved] = /** @type {HTMLTextAreaElement[]} */ ([part("source"), part("saved")]);
  const [conflict, faults, unsaved] = [part("conflict"), part("faults"), part("unsaved")];
  /** What the text in the editor was begun from. */
  let base = { digest: form.dataset.digest, text: saved.value };
  /** The buildout's version after this editor's last save, whose digest is then no conflict. */
  let written = 0;
  let key = newKey();

  const changed = () => source.value !== base.text;
  const conflicts = () => base.digest !== form.dataset.digest;

  function rebase() {
    base = { digest: form.dataset.digest, text: saved.value };
  }

  function adopt() {
    rebase();
    if (source.value === saved.value) return;
    const { selectionStart, selectionEnd, scrollTop } = source;
    source.value = saved.value;
    source.setSelectionRange(selectionStart, selectionEnd);
    source.scrollTop = scrollTop;
  }

  function reconcile() {
    const version = Number(form.dataset.version);
    if (form.ariaBusy || version < written) return;
    if (version === written) base.digest = form.dataset.digest;
    if (!changed() || source.value === saved.value) adopt();
    conflict.hidden = !conflicts();
    unsaved.textContent = changed() ? "You have changes that are not saved." : "";
  }

  /** @param {number} line From 0. */
  function reveal(line) {
    const lines = source.value.split("\n");
    const start = lines.slice(0, line).reduce((sum, text) => sum + text.length + 1, 0);
    source.focus();
    source.setSelectionRange(start, start + (lines[line]?.length ?? 0));
    source.scrollTop = (line - 3) * parseFloat(getComputedStyle(source).lineHeight);
  }

  /** @param {import("./api.js").FieldFault[]} errors */
  function list(errors) {
    const items = errors.map((fault) => {
      const line = lineOf(source.value, fault);
      const jump = Object.assign(document.createElement("button"), { type: "button", className: "quiet", textContent: `Line ${line + 1}` });
      jump.addEventListener("click", () => reveal(line));
      const item = document.createElement("li");
      item.append(jump, ` ${fault.field} ${fault.message}.`);
      return item;
    });
    faults.replaceChildren(...items);
    faults.hidden = items.length === 0;
    source.ariaInvalid = items.length > 0 ? "true" : null;
    if (items.length > 0) reveal(lineOf(source.value, errors[0]));
  }

  /**
   * Saves, and again if only something else in the buildout had changed.
   * @param {string} text
   */
  async function send(text) {
    const route = form.dataset.save ?? "";
    for (let tries = 3; ; tries--) {
      try {
        return await call(route, new Blob([text], { type: "application/yaml" }), { "If-Match": `"${form.dataset.version}"`, "Idempotency-Key": key });
      } catch (error) {
        if (!(error instanceof Problem) || error.status !== 412 || tries === 1) throw error;
        await refresh();
        if (conflicts() || form.dataset.save !== route) throw new Problem({ ...error, detail: "Nothing was saved, as this version has just changed." });
      }
    }
  }

  /** @param {SubmitEvent} event */
  async function save(event) {
    event.preventDefault();
    if (form.ariaBusy) return;
    if (conflicts()) return say(form, "problem", "Nothing was saved. First choose between your changes and the saved bundle.");
    const text = source.value;
    const { versions } = form.dataset;
    list([]);
    say(form, "done", "");
    form.ariaBusy = "true";
    try {
      const answer = await send(text);
      key = newKey();
      base.text = text;
      if (versions) return await leaveFor(`${versions}/${answer.number}/bundle`);
      written = answer.version;
      await refresh();
      say(form, "done", "Saved.");
    } catch (error) {
      if (error instanceof Problem && error.errors.length > 0) list(error.errors);
      else complain(form, error);
    } finally {
      form.ariaBusy = null;
      reconcile();
    }
  }

  form.addEventListener("submit", save);
  source.addEventListener("input", () => {
    key = newKey();
    say(form, "done", "");
    reconcile();
  });
  conflict.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (target.value === "theirs") adopt();
    else rebase();
    say(form, "done", "");
    reconcile();
    source.focus();
  });
  document.addEventListener("docket:refreshed", reconcile);
  addEventListener("beforeunload", (event) => changed() && event.preventDefault());

  // A build would freeze what is saved, which is not what is on the screen.
  document.addEventListener("submit", (event) => {
    if (event.target !== part("build") || !changed()) return;
    event.preventDefault();
    say(form, "problem", "Save your changes before you build.");
    form.querySelector("[data-said]")?.scrollIntoView({ block: "center" });
  });
}

const form = part("editor");
if (form instanceof HTMLFormElement) edit(form);

// Browsers disagree on the media type of a suite's file, so it goes by the name.
document.addEventListener("submit", ({ target }) => {
  const field = target instanceof Element && target.querySelector("[type=file]");
  if (!(field instanceof HTMLInputElement)) return;
  const name = field.value.toLowerCase();
  field.dataset.media = name.endsWith(".csv") ? "text/csv" : name.endsWith(".json") ? "application/json" : "application/yaml";
});
