// Finds the line of a bundle that a fault is about. It goes by indentation alone, so what is written on one line is found as a whole.

/**
 * Returns a line's number, from 0: the one that the fault names, or else the nearest to its field that can be found.
 * @param {string} text
 * @param {import("./api.js").FieldFault} fault
 */
export function lineOf(text, { field, message }) {
  // A line that comes with a column is an expression's own, and not the file's.
  const named = /(?:YAML:|at) line (\d+)\b(?!, column)/.exec(message);
  if (named) return Number(named[1]) - 1;

  let block = text.split("\n").map((line, number) => ({ line, number })).filter(({ line }) => !/^\s*(#|$)/.test(line));
  let found = 0;
  for (const [, index, key] of field.matchAll(/\[(\d+)\]|([^.[]+)/g)) {
    const depth = block[0]?.line.search(/\S/);
    const opens = (/** @type {string} */ line) => line.search(/\S/) === depth && (line[depth] === "-") === (index !== undefined);
    const heads = block.filter(({ line }) => opens(line));
    const head = index ? heads[Number(index)] : heads.find(({ line }) => line.replace(/["']/g, "").startsWith(`${key}:`, depth));
    if (!head) break;
    found = head.number;
    const end = heads[heads.indexOf(head) + 1]?.number ?? Infinity;
    block = block.filter(({ number }) => number > found && number < end);
    // An item's first key shares the line of its dash.
    if (index) block.unshift({ line: head.line.replace("-", " "), number: found });
  }
  return found;
}
