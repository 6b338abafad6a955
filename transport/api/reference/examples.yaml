# What the examples in docs/openapi.json are made of. An example has its schema's required fields, and the optional ones that
# `shapes` names. Ids, times, numbers and enums need no value here; `make generate` names any other field that lacks one.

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
  author_id: *person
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
  event_id: &event 019cadf6-33d4-75f8-ab1b-5043e4a95385
  correlation_id: *event
  causation_id: ""
  deployment_id: docket
  work_id: docket
  skill_id: clause-review
  connector_id: crm
  task_id: design
  call_id: call_1
  slug: clause-review
  skill: clause-review
  bot: *bot
  hash: &hash sha256:fb4d51a44378c5e3a9b6b05aae70d9ddf5d76c1e8a03b27f94d6e5c0a18b3f72
  receipt_hash: *hash
  digest: &digest sha256:2d5581f5e40c82b40c4720a798b3e69c72cf5a9104be6d37c8f2e1b05a7d4c63
  instruction_digest: *digest
  token_hash: &tokenHash c87c422a4e8651a0b7ccd348c11f89e91dc47c81bc44aa4a57b437068f4d9373
  title: Services Agreement
  guide: Keep every period in calendar days.
  email: legal@example.com
  issuer: https://id.example.com
  subject: "248289761001"
  fields: {days: 45}
  instruction: You review payment clauses.
  output: The Customer pays within 30 days.
  model: small-model
  tool: crm.send_email
  preview: {tool: crm.send_email, arguments: {to: billing@example.com}}
  input: {question: "When is payment due?"}
  input_tokens: 812
  output_tokens: 64
  milliseconds: 940
  worker: cpmt5cffxg
  step: find
  objective: Add a CSV export to the orders page.
  specialist: architect
  prompt: Say which columns the export should have.
  tier: mid
  lease: "1"
  timeout_seconds: 3600
  lease_seconds: 60
  summary: The export should have the order's number, date and total.
  artifact: docs/export.md:1-40
  secret: DOCKET_SECRET_HOOK
  url: https://hooks.example.com/docket
  types: [proposal.filed]
  lag: 0
  failures: 0
  checkpoint: &checkpoint |
    docket
    42
    bq6uQ/Iizu51b6LpXNz/Pm/q1BWPLQHDVkjU/DP7lQI=

    — docket nc1VUH2+u1LxyLeRTXtjpDtYkHBolO3qCSorY8w0o4vBd2LzRff0uiVedLJpVlN7wlofH3NrjHnxNJqqxyg/bpLRdgo=

# By the names of schemas, or of operations: for their answers and, in braces, their parameters. A null takes the usual value.
shapes:
  Event LiveEvent: {type: proposal.filed}
  EventActor: {id: *person, kind: person, on_behalf_of: "", via: "token:3c54e114-9583-5cca-951d-efeca6828e66"}
  Problem: {status: 422, title: Unprocessable Entity, code: invalid, detail: name is required.}
  ProblemField: {field: name, message: is required}
  LiveDeltaFrame: {text: "The Customer pays"}
  McpRequest: {id: 1, method: tools/call, params: {name: list_documents, arguments: {}}}
  McpResponse: {id: 1, result: {content: [{type: text, text: '{"documents":[]}'}]}}
  getReadiness: {status: ready}
  ProjectionStatus Rebuild: {id: roster, name: roster, state: live, serving: true}
  rebuildProjection: {"{name}": roster, state: rebuilding}
  SealProof: {number: 42, path: [Jm3mJ0o1c9QK7vYw2hT8uXrB5eN4sLdAaZpGiFxC6Uk=]}

  Me Member NewPerson Person PersonCreated: {name: Legal Lead, role: null}
  Me: {workspaces: {019cadf0-c9d1-7ab7-b154-080b357c8eb1: owner}}
  Holder: {id: *person}
  Cover CoverEdit Workspace WorkspaceCreated WorkspaceEdited: {name: Legal}
  NewProject Project ProjectCreated ProjectEdited: {name: Supplier contracts}
  NewLink Token TokenTerms TokenIssued: {name: laptop}
  TokenIssued TokenRedeemed: {hash: *tokenHash}
  createPerson issueLink issuePersonToken issueBotToken issueHostToken registerHost: {token: dkt_EXAMPLEEXAMPLEEXAMPLE23456}
  issueLink issuePersonToken issueBotToken issueHostToken revokeToken Token: {id: *token}
  PackageListed: {bots: [general-assistant]}

  Bot BotCreated NewBot Profile: {name: Terms Checker, title: Reviews payment terms, role_description: You review payment clauses.}
  ProfileEdit: {title: Reviews payment and notice terms}
  Duplicate: {name: Notice Checker}
  Grant: {kind: skill, ref: clause-review}
  revoke: {"{kind}": skill, "{ref}": clause-review}
  ConfigurationChanged: {change: granted, grant: null}
  NewSkill Skill SkillText: {name: clause-review, description: Review one clause of a contract., instructions: "Quote the clause, then say what it risks."}

  Blame Folio StoredFolio FolioTextEdited:
    {kind: content, name: Payment, fields: {}, text: 2. **Payment.** The Customer will pay each undisputed invoice within 30 days.}
  Blame: {type: folio.text_edited}
  FolioRenamed: {name: Payment terms}
  DocumentStaged: {source: *hash}
  Change: {op: edit_text, folio_id: null, text: 2. **Payment.** The Customer will pay each undisputed invoice within 45 days.}
  Filing ProposalFiled: {memo: The playbook gives 45 days.}
  Filing: {base_revision: 1}
  ProposalRefused: {reason: The change reaches outside its anchor.}
  Decision ProposalRejected: {reason: We need a date.}
  ThreadEntry: {id: *proposal, kind: proposal, state: pending, change: null}
  propose acceptProposal rejectProposal: {id: *proposal}
  CommentAdded NewComment: {text: Our playbook asks for 45 days.}
  comment sendTurn: {id: 019cadf4-9b21-7f6e-8d40-17c3a5e9b2d8}
  Turn TurnSent: {text: Make this 45 days.}
  TurnAnswered: {text: I have proposed 45 days.}

  Run RunOpened RunTicket Utterance: {text: "When is payment due?"}
  Run: {state: succeeded, error: ""}
  startConversation Transcript: {id: *conversation}
  say sendTurn runOnInput: {run_id: null}
  ModelAnswered: {text: The Customer pays within 30 days.}
  RunLimits: {steps: 50, tokens: 500000, seconds: 600}
  RunFailed: {code: step_limit, detail: The run took more than 50 steps.}
  StepFinished: {value: {text: The Customer will pay each undisputed invoice within 30 days.}}
  ToolReturned: {content: '{"message_id":"m1"}'}
  Approval ApprovalRequested: {kind: tool, approved_by: []}
  LaneApprovalRequested: {kind: gate, preview: {task_id: design, round: 1}}
  ApprovalClosed LaneApprovalClosed: {state: approved}
  Connector ConnectorAdded ConnectorAddress: {name: crm, url: "https://crm.example.com/mcp"}
  ConnectorTool ToolDefinition: {name: crm.send_email, description: Emails a contact., arguments: {type: object, properties: {to: {type: string}}}}
  ConnectorEdit ConnectorEdited: {url: "https://crm.example.com/v2/mcp"}
  ConnectorEdited: {name: crm}
  LogExported: {format: csv, filter: type=proposal.accepted}
  ConversationRead: {conversation_ids: [*conversation]}
  setPolicy: {"{name}": crm.send_email, id: crm}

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
  Upgrade: {number: 2}
  install: {bot_id: null}
  setEvals: {cases: 1}
  BuildoutResult NewCase: {description: Quotes the payment term, pass: true}
  BuildoutGate: {clear: true, blockers: [], findings: [], regressions: []}
  BuildoutDifference: {path: manifest.threshold, before: 0.8, after: 0.9}
  BuildoutFinding NewFinding: {text: No case covers a contract without a payment clause.}
  FindingResolved Resolution: {note: A case now covers it.}
  BuildFailed: {reason: No model is configured.}
  PromotionRefused: {code: gate_blocked, reasons: [A case that must pass has failed.]}
  Validity: {valid: true}

  Host HostRegistered NewHost: {name: Build machine}
  LaneManifest: {schema_version: guild.host_capability.v1, host_kind: codex, supported_tiers: [mid]}
  LaneToolSupport: {subagent: true}
  LaneAssignment: {instructions: "You are the architect of this job. End with a receipt.", team: [architect], receipts: []}
  LaneReceipt ReceiptAccepted: {schema_version: guild.handoff.v2}
  LaneDegraded: {concern: substrate, from: tmux, to: subagent, reason: The host offers no tmux., effect: There are no panes to watch.}
  LaneEscalated: {from: mid, to: powerful, reason: The orders code is larger than expected.}
  LaneCancelled: {reason: The job was cancelled.}
  LaneFailed LaneFailure: {code: agent_failed, detail: The agent ended with status 1.}
  LaneQuestion: {tool: Bash, input: {command: make test}}
  Renewal: {where: tmux window design}
  ReportRefused: {fault: The front matter is missing., text: I have finished.}
  ReviewDecided: {findings: [], independent: true}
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
