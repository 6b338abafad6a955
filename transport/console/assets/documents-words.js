// Shows Goldie's words as they come. They may come before the page has a place for them.

/** @type {Map<string, string>} */
const words = new Map();

function show() {
  for (const [run, text] of words) {
    const place = document.getElementById(`words-${run}`);
    if (place) place.textContent = text.trim();
  }
}

document.addEventListener("docket:delta", (event) => {
  const { run_id: run, text } = /** @type {CustomEvent<{run_id: string, text: string}>} */ (event).detail;
  words.set(run, (words.get(run) ?? "") + text);
  show();
});

document.addEventListener("docket:events", (event) => {
  for (const { type, stream, data } of /** @type {CustomEvent<import("./live.js").LogEvent[]>} */ (event).detail) {
    const run = stream.slice(stream.indexOf("-") + 1);
    if (type === "model.answered" && words.has(run)) words.set(run, `${words.get(run)?.trim()}\n\n`);
    if (type === "turn.answered") words.delete(String(data.turn_id));
    if (type === "run.failed") words.delete(run); // it may be resumed
  }
});

document.addEventListener("docket:refreshed", show);
