# The values that many examples in docs/openapi.json share, and the examples of queries' answers and of files.
# An event's example is declared with the event, and a body's in its fields' `example` tags. An example has its schema's required
# fields, and the optional ones that are given a value. Ids, times, numbers and enums need none; `make generate` names any that does.

# By a field's name. A list is one item, by the name less its s.
fields:
  time: &time "2026-03-02T09:30:00Z"
  until: "2026-03-02T09:31:00Z"
  deadline: "2026-03-02T10:30:00Z"
  expires_at: "2026-03-09T09:30:00Z"
  position: &position "0000000000000042"
  since: "0000000000000017"
  person_id: &person 019cadf1-52c0-7ab2-ae49-3096753a55f4
  owner_id: *person
  admin_id: *person
  builder_id: *person
  member_id: *person
  me_id: *person
  owner: *person
  bot_id: &bot 019cadf2-0b18-7c41-9d3e-5a7f20c4e816
  document_id: 019cadf3-7e60-7d05-b9e5-9a2e830178ce
  documentcover_id: 019cadf3-7e60-7d05-b9e5-9a2e830178ce
  folio_id: &folio 019cadf3-7e60-7d05-b9e5-9a2e830178ce.9
  storedfolio_id: *folio
  blame_id: *folio
  anchor_id: *folio
  parent_id: 019cadf3-7e60-7d05-b9e5-9a2e830178ce.7
  proposal_id: &proposal 019cadf4-ca5a-71d7-a7d2-ca0c28040bc8
  run_id: 019cadf5-1f08-7e92-8c6b-d41e07b3a95f
  token_id: &token 3c54e114-9583-5cca-951d-efeca6828e66
  workspace_id: 019cadf0-c9d1-7ab7-b154-080b357c8eb1
  conversation_id: &conversation 019cadf5-0a77-7b30-a1c8-62e9f4d7035b
  stream: conversation-019cadf5-0a77-7b30-a1c8-62e9f4d7035b
  copied_stream: buildout-019cadf8-12a0-7be3-9c41-7d20e5f6a381
  event_id: &event 019cadf6-33d4-75f8-ab1b-5043e4a95385
  correlation_id: *event
  causation_id: ""
  deployment_id: docket
  work_id: docket
  skill_id: clause-review
  connector_id: crm
  task_id: design
  call_id: call_1
  bot: *bot
  hash: &hash sha256:fb4d51a44378c5e3a9b6b05aae70d9ddf5d76c1e8a03b27f94d6e5c0a18b3f72
  receipt_hash: *hash
  digest: &digest sha256:2d5581f5e40c82b40c4720a798b3e69c72cf5a9104be6d37c8f2e1b05a7d4c63
  instruction_digest: *digest
  title: Services Agreement
  email: legal@example.com
  output: The Customer pays within 30 days.
  tool: crm.send_email
  preview: {tool: crm.send_email, arguments: {to: billing@example.com}}
  input: {question: "When is payment due?"}
  input_tokens: 812
  output_tokens: 64
  milliseconds: 940
  objective: Add a CSV export to the orders page.
  specialist: architect
  prompt: Say which columns the export should have.
  tier: mid
  lease: "1"
  timeout_seconds: 3600
  lease_seconds: 60
  summary: The export should have the order's number, date and total.
  artifact: docs/export.md:1-40
  lag: 0
  failures: 0
  checkpoint: &checkpoint |
    docket
    42
    bq6uQ/Iizu51b6LpXNz/Pm/q1BWPLQHDVkjU/DP7lQI=

    — docket nc1VUH2+u1LxyLeRTXtjpDtYkHBolO3qCSorY8w0o4vBd2LzRff0uiVedLJpVlN7wlofH3NrjHnxNJqqxyg/bpLRdgo=

# By the names of schemas, or of operations for their answers. A null takes the usual value.
shapes:
  Event LiveEvent: {type: proposal.filed}
  Author: {id: *person, kind: person, on_behalf_of: "", via: "token:3c54e114-9583-5cca-951d-efeca6828e66"}
  EventActor Author: {id: *person, kind: person, on_behalf_of: "", via: "token:3c54e114-9583-5cca-951d-efeca6828e66"}
  Problem: {status: 422, title: Unprocessable Entity, code: invalid, detail: name is required.}
  ProblemField: {field: name, message: is required}
  LiveDeltaFrame: {text: "The Customer pays"}
  McpRequest: {id: 1, method: tools/call, params: {name: list_documents, arguments: {}}}
  McpResponse: {id: 1, result: {content: [{type: text, text: '{"documents":[]}'}]}}
  getReadiness: {status: ready}
  ProjectionStatus Rebuild: {id: roster, name: roster, state: live, serving: true}
  rebuildProjection: {state: rebuilding}
  SealProof: {number: 42, path: [Jm3mJ0o1c9QK7vYw2hT8uXrB5eN4sLdAaZpGiFxC6Uk=]}

  Me Member Person: {name: Legal Lead}
  Me: {workspaces: {019cadf0-c9d1-7ab7-b154-080b357c8eb1: owner}}
  Holder: {id: *person}
  Workspace: {name: Legal}
  Project: {name: Supplier contracts}
  Token: {name: laptop}
  createPerson issueLink issuePersonToken issueBotToken issueHostToken registerHost: {token: dkt_EXAMPLEEXAMPLEEXAMPLE23456}
  issueLink issuePersonToken issueBotToken issueHostToken revokeToken Token: {id: *token}

  Blame Folio StoredFolio:
    {kind: content, name: Payment, fields: {}, text: 2. **Payment.** The Customer will pay each undisputed invoice within 30 days.}
  Blame: {type: folio.text_edited}
  Change: {op: edit_text, folio_id: null, text: 2. **Payment.** The Customer will pay each undisputed invoice within 45 days.}
  ThreadEntry: {id: *proposal, kind: proposal, state: pending, change: null}
  propose acceptProposal rejectProposal: {id: *proposal}
  comment sendTurn: {id: 019cadf4-9b21-7f6e-8d40-17c3a5e9b2d8}

  Run RunTicket: {text: "When is payment due?"}
  Run: {state: succeeded, error: ""}
  startConversation Transcript: {id: *conversation}
  say sendTurn runOnInput: {run_id: null}
  RunLimits: {steps: 50, tokens: 500000, seconds: 600}
  Approval: {kind: tool, approved_by: []}
  ConnectorTool ToolDefinition: {name: crm.send_email, description: Emails a contact., arguments: {type: object, properties: {to: {type: string}}}}
  setPolicy: {id: crm}

  BuildoutBundle BuildoutTemplate Card Listing NewBuildout Version: {name: contract-answers}
  BuildoutManifest BuildoutTemplate: {description: Answers a question about a contract.}
  BuildoutStep: {id: answer, type: llm, prompt: "Answer briefly: {{ input.question }}"}
  BuildoutTemplate:
    yaml: &bundle |
      name: contract-answers
      manifest: {description: Answers a question about a contract.}
      body:
        steps:
          - {id: answer, type: llm, prompt: "Answer briefly: {{ input.question }}"}
  createBuildout addVersion: {number: 1}
  install: {bot_id: null}
  setEvals: {cases: 1}
  BuildoutResult: {description: Quotes the payment term, pass: true}
  BuildoutGate: {clear: true, blockers: [], findings: [], regressions: []}
  BuildoutDifference: {path: manifest.threshold, before: 0.8, after: 0.9}
  BuildoutFinding: {text: No case covers a contract without a payment clause.}
  Validity: {valid: true}

  Host: {name: Build machine}
  LaneManifest: {schema_version: guild.host_capability.v1, host_kind: codex, supported_tiers: [mid]}
  LaneToolSupport: {subagent: true}
  LaneAssignment: {instructions: "You are the architect of this job. End with a receipt.", team: [architect], receipts: []}
  LaneQuestion: {input: {command: make test}}
  LaneReviewer: {person_id: null}
  LaneFile:
    path: handoffs/architect-design.md
    content: &receipt |
      ---
      schema_version: guild.handoff_receipt.v1
      task_id: design
      ---

      I read the orders code.

      ```guild.handoff.v2
      {"schema_version": "guild.handoff.v2", "task_id": "design", "tier": "mid", "status": "ok", "summary": "Three columns.", "artifacts": []}
      ```

# By operation and media type, where the content has no schema.
files:
  createDocument exportWord addRound getRoundFile:
    application/vnd.openxmlformats-officedocument.wordprocessingml.document: The bytes of a .docx file.
  createDocument exportDocument:
    text/markdown: |
      # Services Agreement

      1. **Payment.** The Customer will pay each undisputed invoice within 30 days.
  saveSkill:
    text/markdown: |
      ---
      name: clause-review
      description: Review one clause of a contract.
      ---

      Quote the clause, then say what it risks.
  createBuildout addVersion reviseVersion exportBundle: {application/yaml: *bundle}
  setEvals:
    text/csv: "question,__expected\nWhen is payment due?,contains:30 days\n"
    application/yaml: "- vars: {question: \"When is payment due?\"}\n  assert: [{type: contains, value: 30 days}]\n"
    application/json: [{vars: {question: "When is payment due?"}, assert: [{type: contains, value: 30 days}]}]
  submitJob:
    application/yaml: |
      objective: Add a CSV export to the orders page.
      lanes:
        - {task_id: design, specialist: architect, prompt: Say which columns the export should have.}
  sendReceipt verifyHost: {text/markdown: *receipt}
  sendReview:
    application/json: {receipt_hash: *hash, decision: pass, findings: []}
    text/markdown: |
      ```guild.review_result.v1
      {"receipt_hash": "sha256:fb4d51a44378c5e3a9b6b05aae70d9ddf5d76c1e8a03b27f94d6e5c0a18b3f72", "decision": "pass", "findings": []}
      ```
  sendPlan:
    application/json: {summary: One lane is enough., lanes: [{task_id: build, specialist: backend, prompt: Build the export.}]}
    text/markdown: |
      ```docket.plan.v1
      {"summary": "One lane is enough.", "lanes": [{"task_id": "build", "specialist": "backend", "prompt": "Build the export."}]}
      ```
  sendSummary: {text/markdown: "The export is built, and its tests pass."}
  putJobBlob getJobBlob getArtifact: {application/octet-stream: test}
  getJobBundle: {application/octet-stream: "# v2 git bundle\n"}
  getJobDiff getLaneDiff: {text/plain: "diff --git a/VERSION b/VERSION\n--- a/VERSION\n+++ b/VERSION\n@@ -1 +1 @@\n-1.0\n+1.1\n"}
  getAuditKey: {text/plain: "docket+9dcd5550+Af1CJua26G6BGIU5f14VafVF3mPjndlkfYntZi7uHmfq\n"}
  getCheckpoint: {text/plain: *checkpoint}
  exportAudit:
    application/jsonl: |
      {"id":"019cadf6-33d4-75f8-ab1b-5043e4a95385","type":"work.paused","stream":"deployment-docket","version":2,"position":"0000000000000042","time":"2026-03-02T09:30:00Z","schema":1,"workspace_id":"","actor":{"id":"docket","kind":"system","on_behalf_of":"","via":"startup"},"correlation_id":"019cadf6-33d4-75f8-ab1b-5043e4a95385","causation_id":"","seal":{"number":42},"data":{}}
      {"checkpoint":"docket\n42\nbq6uQ/Iizu51b6LpXNz/Pm/q1BWPLQHDVkjU/DP7lQI=\n\n— docket nc1VUH2+u1LxyLeRTXtjpDtYkHBolO3qCSorY8w0o4vBd2LzRff0uiVedLJpVlN7wlofH3NrjHnxNJqqxyg/bpLRdgo=\n","public_key":"docket+9dcd5550+Af1CJua26G6BGIU5f14VafVF3mPjndlkfYntZi7uHmfq"}
  exportEvents:
    text/csv; charset=utf-8: |
      id,type,stream,version,position,time,schema,workspace_id,actor_id,actor_kind,on_behalf_of,via,correlation_id,causation_id,data,data_truncated
      019cadf6-33d4-75f8-ab1b-5043e4a95385,work.paused,deployment-docket,2,0000000000000042,2026-03-02T09:30:00Z,1,,docket,system,,startup,019cadf6-33d4-75f8-ab1b-5043e4a95385,,{},false
    application/cloudevents-batch+json:
      - {specversion: "1.0", id: *event, source: /docket, type: work.paused, subject: deployment-docket, time: *time, datacontenttype: application/json,
         sequence: *position, streamversion: 2, schemaversion: 1, actorid: *person, actorkind: person, data: {}}
  getMetrics: {text/plain: "# TYPE docket_live_sockets gauge\ndocket_live_sockets 3\n"}
  getOpenAPI: {application/json: {openapi: 3.1.0, info: {title: Docket, version: "1"}, paths: {}}}
