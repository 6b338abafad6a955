// The guided form for a new buildout. It has the API check each section before going on, and puts each fault at its field.

import { call, newKey, Problem } from "./api.js";
import { complain, say } from "./forms.js";
import { all, markFaults, read, scopeOf } from "./lists.js";

/** @typedef {import("./morph.js").Field} Field */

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
    const first = markFaults(form, error.errors);
    if (!first) return complain(form, error);
    show(sections.findIndex((section) => section.contains(first)));
    (all(form, "[aria-invalid]")[0] ?? all(first, "button")[0])?.focus();
  }

  /** @param {SubmitEvent} event */
  async function proceed(event) {
    event.preventDefault();
    const fields = /** @type {Field[]} */ (all(sections[current], "[name]"));
    if (form.ariaBusy || !fields.every((field) => field.reportValidity())) return;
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
  form.addEventListener("change", changeStepType);
  form.addEventListener("input", () => (begun ||= current > 0));
  back.addEventListener("click", () => go(current - 1));
  marks.forEach((button, i) => button.addEventListener("click", () => go(i)));
  addEventListener("beforeunload", (event) => begun && event.preventDefault());
  show(0);
}

const form = document.querySelector("form#bundle");
if (form instanceof HTMLFormElement) guide(form);
