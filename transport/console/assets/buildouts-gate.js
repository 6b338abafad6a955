// The gate's page is live, so its hash could change under a reader who had finished. They must then say that they have read it again.

const hashShown = () => /** @type {HTMLInputElement | null} */ (document.querySelector("#promote [name=hash]"))?.value;

let read = hashShown();

function hold() {
  const shown = hashShown();
  if (!shown) return;
  read ??= shown;
  document.querySelector("#reread")?.toggleAttribute("hidden", shown === read);
  document.querySelector("#promote .primary")?.toggleAttribute("disabled", shown !== read);
}

document.addEventListener("docket:refreshed", hold);
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.matches("#reread button")) return;
  read = hashShown();
  hold();
  /** @type {HTMLElement} */ (document.querySelector("#promote .primary")).focus();
});

export {};
