// Has other people's programs work on Word files: node judge.mjs TASK FILE... It writes FILE.json, with the answer.

import { readFileSync, writeFileSync } from "node:fs";
import validate from "@ooxml-tools/validate";
import { docxDiffAcceptRevisions, docxDiffRejectRevisions, initialize, openDocxSession } from "docxodus/core";

const tasks = {
  // Lists the validator's findings.
  validate: async (file) => (await validate(file, "docx")).map((finding) => `${finding.path.partUri}: ${finding.description}`),

  // Writes FILE.accepted and FILE.rejected.
  async resolve(file, path) {
    writeFileSync(`${path}.accepted`, await docxDiffAcceptRevisions(file));
    writeFileSync(`${path}.rejected`, await docxDiffRejectRevisions(file));
  },

  // Tracks a change of "days" in eight paragraphs, writes FILE.edited, and returns the milliseconds from opening to saving.
  edit(file, path) {
    const start = performance.now();
    const session = openDocxSession(file, { trackedChanges: "render_inline", revisionAuthor: "Their counsel" });
    for (const paragraph of session.findAllByText("days").filter((found) => ["p", "li", "h"].includes(found.kind)).slice(0, 8)) {
      if (!session.replaceTextRange(paragraph.id, "days", "weeks").some((result) => result.success)) throw new Error(`Docxodus did not edit ${paragraph.id}`);
    }
    writeFileSync(`${path}.edited`, session.save());
    session.close();
    return performance.now() - start;
  },
};

const [task, ...paths] = process.argv.slice(2);
if (task !== "validate") await initialize();
for (const path of paths) {
  const answer = await tasks[task](new Uint8Array(readFileSync(path)), path);
  writeFileSync(`${path}.json`, JSON.stringify({ is: answer }));
}
process.exit();
