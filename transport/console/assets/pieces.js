// Asks for a long page again without the pieces that have not changed. The request lists the revisions of those that are here,
// and the answer has a placeholder for each stretch of them that still stands.

/**
 * Returns the response, and the page's main region as it now is. In that, an unchanged piece is only its outer element.
 * @param {string} address
 * @param {Element} main
 */
export async function fetchAgain(address, main) {
  const held = [...main.querySelectorAll("[data-pieces] [data-rev]")].filter((piece) => !piece.closest("[data-gone]"));
  const response = await fetch(address, held.length > 0 ? { method: "POST", body: held.map((piece) => piece.getAttribute("data-rev")).join("") } : {});
  const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  for (const placeholder of next?.querySelectorAll("template[data-held]") ?? []) {
    const [from, to] = (placeholder.getAttribute("data-held") ?? "").split(" ").map(Number);
    for (const piece of held.slice(from, to)) {
      if (piece.parentNode === held[from].parentNode) placeholder.before(piece.cloneNode(false));
    }
    placeholder.remove();
  }
  return { response, next };
}
