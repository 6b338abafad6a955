// The README's walk-through, by a client whose types are generated from /openapi.json.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import createClient from "openapi-fetch";
import { WebSocket } from "undici";
import type { components, paths } from "./docket.mjs";

type Schemas = components["schemas"];

const { DOCKET_URL: baseUrl, DOCKET_TOKEN: token, EXAMPLES: examples } = process.env;
const bearing = (secret?: string) => ({ Authorization: `Bearer ${secret}` });
const me = createClient<paths>({ baseUrl, headers: bearing(token) });
const example = (name: string) => readFileSync(`${examples}/${name}`, "utf8");

// openapi-fetch sends JSON unless it is told otherwise.
const file = (type: string, body: string) => ({ body, bodySerializer: () => body, headers: { "Content-Type": type } });

async function ok<T>(call: Promise<{ data?: T; error?: Schemas["Problem"] }>): Promise<T> {
  const { data, error } = await call;
  assert(data !== undefined, error?.detail);
  return data;
}

// Watch every event arrive on the websocket.
const arrived: Schemas["LiveEvent"][] = [];
const tail = new WebSocket(`${baseUrl}/api/v1/live?after=0`, { headers: bearing(token) });
tail.addEventListener("message", (message) => {
  const frame: Schemas["LiveFrame"] = JSON.parse(message.data);
  if (frame.type === "events") arrived.push(...frame.events);
});
await once(tail, "open");

// Make a coworker, and grant it a skill.
const bot = await ok(me.POST("/api/v1/bots", { body: { name: "Terms Checker", title: "Reviews payment terms", role_description: "You review payment clauses." } }));
const ofBot = { path: { id: bot.id } };
const skill = await ok(me.POST("/api/v1/skills", file("text/markdown", example("package/skills/clause-review/SKILL.md"))));
await ok(me.POST("/api/v1/bots/{id}/grants", { params: ofBot, body: { kind: "skill", ref: skill.id } }));

// Import a contract, and grant the coworker one clause.
const source = example("services-agreement.md");
const doc = await ok(me.POST("/api/v1/documents", file("text/markdown", source)));
const ofDoc = { path: { id: doc.id } };
const { folios } = await ok(me.GET("/api/v1/documents/{id}", { params: ofDoc }));
const find = (words: string) => folios.find((folio) => folio.text.includes(words))?.id ?? assert.fail(words);
const [clause, other] = [find("within 30 days"), find("60 days' written notice")];
await ok(me.POST("/api/v1/bots/{id}/grants", { params: ofBot, body: { kind: "folio", ref: clause } }));
const issued = await ok(me.POST("/api/v1/bots/{id}/tokens", { params: ofBot }));
const coworker = createClient<paths>({ baseUrl, headers: bearing(issued.token) });

// As the coworker, propose two changes. A third, to another clause, is refused.
const propose = (folio_id: string, text: string) =>
  coworker.POST("/api/v1/documents/{id}/proposals", { params: ofDoc, body: { anchor_id: folio_id, change: { op: "edit_text", folio_id, text } } });
const first = await ok(propose(clause, "2. **Payment.** The Customer will pay when it likes."));
const second = await ok(propose(clause, "2. **Payment.** The Customer will pay each undisputed invoice within 45 days."));
assert.equal((await propose(other, "1. This Agreement never ends.")).error?.code, "out_of_scope");

// As yourself, decide. The export differs from the source in that clause alone.
const of = (proposal: Schemas["Answer"]) => ({ path: { id: doc.id, pid: proposal.id } });
const shown = await ok(me.GET("/api/v1/documents/{id}/proposals/{pid}", { params: of(second) }));
assert(shown.diff?.some((part) => part.text?.includes("45")));
await ok(me.POST("/api/v1/documents/{id}/proposals/{pid}/reject", { params: of(first), body: { reason: "We need a date." } }));
await ok(me.POST("/api/v1/documents/{id}/proposals/{pid}/accept", { params: { ...of(second), header: { "Idempotency-Key": "accept" } } }));
const exported = () => ok(me.GET("/api/v1/documents/{id}/markdown", { params: ofDoc, parseAs: "text" }));
assert.equal(await exported(), source.replace("invoice within 30 days", "invoice within 45 days"));

// Put a versioned agent on the board, and read the history. An event's type says what its data has.
const buildout = await ok(me.POST("/api/v1/buildouts", file("application/yaml", example("sales-followup.yaml"))));
const board = await ok(me.GET("/api/v1/board"));
assert.deepEqual(board.items.map((card) => [card.name, card.stage]), [["sales-followup", "planning"]]);
const history = await ok(me.GET("/api/v1/events", { params: { query: { stream: `document-${doc.id}` } } }));
assert.deepEqual(history.items.flatMap((e) => (e.type === "proposal.refused" ? [e.data.anchor_id] : [])), [other]);

// Rebuild every read model from the log, while the server runs. The answers are the same.
const answers = async () => [
  (await ok(me.GET("/api/v1/bots"))).items,
  await exported(),
  (await ok(me.GET("/api/v1/documents/{id}/proposals", { params: ofDoc }))).items,
  (await ok(me.GET("/api/v1/board"))).items,
  (await ok(me.GET("/api/v1/events", { params: { query: { limit: 1000 } } }))).items,
];
const projections = async () => (await ok(me.GET("/api/v1/projections"))).items;
const [before, old] = [await answers(), await projections()];
for (const { name } of old) await ok(me.POST("/api/v1/projections/{name}/rebuild", { params: { path: { name } } }));
while ((await projections()).some((p, i) => p.state !== "live" || p.generation === old[i].generation)) await sleep(20);
assert.deepEqual(await answers(), before);

while (arrived.at(-1)?.position !== buildout.position) await once(tail, "message");
assert.equal(arrived.at(-1)?.card?.name, "sales-followup");
tail.close();
console.log("same answers");

// These never run: the compiler must refuse them.
export function mistakes(event: Schemas["Event"]) {
  // @ts-expect-error A coworker needs a title and a role.
  me.POST("/api/v1/bots", { body: { name: "Terms Checker" } });
  // @ts-expect-error A grant needs a body.
  me.POST("/api/v1/bots/{id}/grants", { params: ofBot });
  // @ts-expect-error Only some events have an anchor.
  return event.type === "bot.created" && event.data.anchor_id;
}
