// The models' page: stores an API key as a secret before its model is sent, and tries a model.

import { call } from "./api.js";
import { complain, say } from "./forms.js";

const anthropic = "https://api.anthropic.com";

/**
 * Runs some work while a form is busy, and shows any refusal in it.
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} work
 * @returns {Promise<boolean>} Whether it was done.
 */
async function whileBusy(form, work) {
  if (form.ariaBusy === "true") return false;
  form.ariaBusy = "true";
  try {
    await work();
    return true;
  } catch (error) {
    complain(form, error);
    return false;
  } finally {
    form.ariaBusy = null;
  }
}

/**
 * Stores the key that was typed, for the model's address alone, and sends the form again with the secret's name in its place.
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} key
 */
async function storeKey(form, key) {
  const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.querySelector(`[name="${name}"]`));
  const address = field("url").value || (field("provider").value === "anthropic" ? anthropic : "");
  if (!address) return say(form, "problem", "Give the address of the model's server.");
  const name = `model-${form.dataset.model || field("name").value}`;
  const stored = await whileBusy(form, async () => {
    await call(`${key.dataset.key}/${encodeURIComponent(name)}`, { value: key.value, hosts: [new URL(address).origin] });
  });
  if (!stored) return;
  [key.value, field("secret").value] = ["", name];
  form.requestSubmit();
}

/** @param {HTMLFormElement} form */
const tryModel = (form) =>
  whileBusy(form, async () => {
    say(form, "done", "Asking it to call a tool. A model that has to be loaded can take a minute.");
    const trial = await call(form.dataset.try ?? "");
    if (trial.ok) say(form, "done", `It works: ${trial.detail}.`);
    else say(form, "problem", `It did not work: ${trial.detail}\n${trial.remedy ?? ""}`);
  });

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const key = form.querySelector("[data-key]");
  if (key instanceof HTMLInputElement && key.value) {
    event.preventDefault();
    void storeKey(form, key);
  } else if (form.dataset.try && !event.submitter?.dataset.api) {
    event.preventDefault();
    void tryModel(form);
  }
});
