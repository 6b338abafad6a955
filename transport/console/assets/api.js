// The one way from a page to the public API.

/** @typedef {{field: string, message: string}} FieldFault */
/** @typedef {{id: string, version: number, position: string, [field: string]: unknown}} Answer */

/** A refusal, or a server that could not be reached, whose status is then 0. */
export class Problem extends Error {
  /** @param {{status: number, code: string, detail: string, errors?: FieldFault[]}} problem */
  constructor({ status, code, detail, errors }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.errors = errors ?? [];
  }
}

/** Returns an idempotency key. randomUUID is not there on plain HTTP. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Calls the API, and throws a Problem unless it succeeds.
 * @param {string} route A method and a path, as in a form's data-api.
 * @param {unknown} [body] A Blob is sent as it is, and anything else as JSON.
 * @param {Record<string, string>} [headers]
 * @returns {Promise<Answer>}
 */
export async function call(route, body, headers = {}) {
  const [method, path] = route.split(" ");
  const file = body instanceof Blob ? body : new Blob([JSON.stringify(body) ?? ""], { type: "application/json" });
  let response, text;
  try {
    response = await fetch(path, { method, headers, body: body === undefined ? null : file });
    text = await response.text();
  } catch {
    throw new Problem({ status: 0, code: "unreachable", detail: "Docket cannot be reached. Nothing that you typed is lost; try again." });
  }
  const answer = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : {};
  if (!response.ok) throw new Problem({ status: response.status, code: "failed", detail: `The server answered ${response.status}.`, ...answer });
  return answer;
}
