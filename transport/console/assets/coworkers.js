// The roster's pages: a model's words as they come, a conversation that keeps its end in view, and fewer needless refreshes.

/** @typedef {import("./live.js").LogEvent} LogEvent */

/** @param {Event} event */
const eventsOf = (event) => /** @type {CustomEvent<LogEvent[]>} */ (event).detail;

// A page that has to listen to the whole log names the subjects that can change it.
document.addEventListener("docket:events", (event) => {
  const subjects = document.querySelector("[data-follows]")?.getAttribute("data-follows")?.split(" ");
  if (subjects && !eventsOf(event).some((e) => subjects.includes(e.type.split(".")[0]))) event.preventDefault();
});

if (document.querySelector("#turns")) converse();

function converse() {
  /**
   * For each run, the words of the reply that is not yet stored. Words and events can pass each other on the way, so
   * it also keeps the end of a stored reply whose words are still owed.
   * @type {Map<string, {words: string, owed: string}>}
   */
  const speeches = new Map();
  const root = document.documentElement;

  // The end stays in view only for someone who is at it.
  let atEnd = !location.hash;
  addEventListener("scroll", () => (atEnd = root.scrollHeight - scrollY - innerHeight < 48));

  function draw() {
    for (const place of document.querySelectorAll("[data-words]")) {
      const words = speeches.get(place.getAttribute("data-words") ?? "")?.words;
      // Words that have just been stored stay until the page brings the stored ones.
      if (words && words !== place.textContent) place.textContent = words;
    }
    if (atEnd) scrollTo(0, root.scrollHeight);
  }

  document.addEventListener("docket:delta", (event) => {
    const { run_id, text } = /** @type {CustomEvent<{run_id: string, text: string}>} */ (event).detail;
    const { words, owed } = speeches.get(run_id) ?? { words: "", owed: "" };
    speeches.set(run_id, owed.startsWith(text) ? { words, owed: owed.slice(text.length) } : { words: words + text, owed: "" });
    draw();
  });

  document.addEventListener("docket:events", (event) => {
    for (const { type, stream, data } of eventsOf(event)) {
      if (type !== "model.answered") continue;
      const run = stream.slice("run-".length);
      const [heard, stored] = [speeches.get(run)?.words ?? "", String(data.text ?? "")];
      speeches.set(run, {
        words: heard.startsWith(stored) ? heard.slice(stored.length) : "",
        owed: stored.startsWith(heard) ? stored.slice(heard.length) : "",
      });
    }
  });

  // Words that were missed are not sent again, and a call that was cut off begins afresh.
  new MutationObserver(() => "live" in document.body.dataset || speeches.clear()).observe(document.body, { attributeFilter: ["data-live"] });

  document.addEventListener("docket:refreshed", draw);
  document.addEventListener("docket:sent", (event) => {
    if (event.target instanceof Element && event.target.id === "composer") atEnd = true;
  });
  draw();

  // Enter sends, except on a touch keyboard, which has no Shift+Enter. Unlike keydown, keypress is silent when Enter picks an input method's word.
  document.addEventListener("keypress", (event) => {
    const field = event.target;
    if (!(field instanceof HTMLTextAreaElement) || field.form?.id !== "composer" || matchMedia("(pointer: coarse)").matches) return;
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (field.value.trim()) field.form.requestSubmit();
  });
}
