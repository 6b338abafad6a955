// Follows the end of a lane's output. It is not in the log, so no event says that it has grown.

import { call } from "./api.js";

let timer = 0;

async function follow() {
  const box = document.querySelector("[data-output]");
  if (!(box instanceof HTMLElement)) return;
  const output = await call(`GET ${box.dataset.output}`).catch(() => null);
  const text = String(output?.text ?? "");
  // A reader who has selected some of it, or scrolled up, is left in peace.
  const selecting = !getSelection()?.isCollapsed && box.contains(getSelection()?.anchorNode ?? null);
  if (output && text !== box.textContent && !selecting) {
    const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
    box.textContent = text;
    if (atEnd) box.scrollTop = box.scrollHeight;
  }
  clearTimeout(timer);
  if (!output || output.running || selecting) timer = setTimeout(follow, 1000);
}

document.addEventListener("docket:refreshed", follow);
follow();
