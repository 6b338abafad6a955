// Gathers an install's bindings. They cannot be named fields, as a source's name may hold a dot.

document.addEventListener("submit", ({ target }) => {
  if (!(target instanceof HTMLFormElement) || target.id !== "install") return;
  const pairs = [...target.querySelectorAll(".binding")].map((row) => [row.querySelector("input")?.value, row.querySelector("select")?.value]);
  const field = /** @type {HTMLInputElement} */ (target.elements.namedItem("bindings"));
  field.value = JSON.stringify(Object.fromEntries(pairs.filter(([key, value]) => key || value)));
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || target.id !== "add-approver") return;
  const template = /** @type {HTMLTemplateElement} */ (document.querySelector("#install template"));
  template.before(template.content.cloneNode(true));
  template.previousElementSibling?.querySelector("input")?.focus();
});

export {};
