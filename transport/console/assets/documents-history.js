// The slider through a document's history. The address holds the step, so a reload or a link shows the same one.

import { refresh } from "./live.js";

document.addEventListener("input", async ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "step") return;
  target.defaultValue = target.value; // it is not half typed, so a refresh may lengthen it
  history.replaceState(null, "", `?step=${target.value}`);
  await refresh();
  document.querySelector("#then [aria-current]")?.scrollIntoView({ block: "nearest" });
});
