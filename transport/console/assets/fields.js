// Reads a form's fields as a JSON body.
//
// A field's name is a path in the body, such as change.text. An empty field is left out, unless it has data-empty.
// A checkbox is true or false, and data-type="number", "json", "lines" or "words" reads a field as that.

import { Problem } from "./api.js";

/** @typedef {import("./morph.js").Field} Field */

/**
 * @param {Field} field
 * @returns {unknown}
 */
function valueOf(field) {
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  if (field instanceof HTMLInputElement && field.type === "radio" && !field.checked) return undefined;
  if (field.value === "" && !("empty" in field.dataset)) return undefined;
  switch (field.dataset.type) {
    case "number":
      return Number(field.value);
    case "lines":
      return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    case "words":
      return field.value.split(/[\s,]+/).filter(Boolean);
    case "json":
      try {
        return exactJSON(field.value);
      } catch (error) {
        const message = `is not valid JSON: ${/** @type {Error} */ (error).message}`;
        throw new Problem({ status: 422, code: "invalid", detail: message, errors: [{ field: field.name, message }] });
      }
  }
  return field.value;
}

/**
 * Reads JSON so that each number is sent on as it was typed, and not as the nearest float.
 * @param {string} text
 */
function exactJSON(text) {
  const { rawJSON } = /** @type {{rawJSON?: (text: string) => unknown}} */ (JSON);
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const asTyped = (_, value, context) => (typeof value === "number" && rawJSON && context ? rawJSON(context.source) : value);
  const value = JSON.parse(text, asTyped);
  refuseRepeatedKeys(text);
  return value;
}

/**
 * Throws if an object has a key twice, of which JSON.parse would silently keep the last.
 * @param {string} text Valid JSON.
 */
function refuseRepeatedKeys(text) {
  /** @type {Set<string>[]} */
  const open = [];
  for (const [token, string, colon] of text.matchAll(/[{}]|("[^"\\]*(?:\\.[^"\\]*)*")\s*(:)?/g)) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon) {
      const [keys, key] = [open[open.length - 1], JSON.parse(string)];
      if (keys.has(key)) throw new SyntaxError(`${string} is given twice; keep one`);
      keys.add(key);
    }
  }
}

/**
 * Returns what some fields say, as a JSON body.
 * @param {Field[]} fields
 */
export function bodyOf(fields) {
  /** @type {Record<string, any>} */
  const body = {};
  for (const field of fields) {
    const value = valueOf(field);
    if (value === undefined) continue;
    const path = field.name.split(".");
    const last = /** @type {string} */ (path.pop());
    path.reduce((object, step) => (object[step] ??= {}), body)[last] = value;
  }
  return body;
}
