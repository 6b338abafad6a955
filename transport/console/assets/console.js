// What every page runs.

import "./forms.js";
import { localise, start } from "./live.js";

localise(document);
start();

// A ui.Command's button copies it. A page on plain HTTP has no clipboard, and there the command is left selected.
addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches(".command > button")) return;
  const code = /** @type {Element} */ (target.previousElementSibling);
  getSelection()?.selectAllChildren(code);
  await navigator.clipboard?.writeText(code.textContent ?? "").then(() => (target.textContent = "Copied"), () => {});
});
