# What models are told of the built-in tools. The schemas are loose on purpose: the rules that matter
# are the domain's, and a refusal there gives the reason and is recorded.
list_bots:
  description: Lists the coworkers that the person can see. Call it before making one, in case the job is already covered.
  arguments: {type: object, properties: {}}
read_bot:
  description: Reads one coworker's whole profile, with the instruction that it runs on.
  arguments:
    type: object
    properties:
      id: {type: string, description: Its id from list_bots.}
      name: {type: string, description: "Its name, if you do not have its id."}
list_bot_skills:
  description: Lists the skills that a new coworker could be given.
  arguments: {type: object, properties: {}}
save_bot:
  description: >-
    Shows the person a card for a new coworker, and waits. If they approve it, the coworker is made: private,
    with these skills and nothing else. It never changes a coworker that exists.
  arguments:
    type: object
    required: [name, title, role_description]
    properties:
      name: {type: string}
      title: {type: string, description: "The job, in a few words."}
      role_description: {type: string, description: The whole instruction that the coworker will run on.}
      skills: {type: array, items: {type: string}, description: Ids from list_bot_skills.}
read_folio:
  description: Reads a folio and everything beneath it, as it is now. Reading a folio does not let you change it.
  arguments:
    type: object
    required: [folio_id]
    properties:
      folio_id: {type: string}
search_document:
  description: Finds the folios that best match some whole words, in any of their forms, in every document that you may read.
  arguments:
    type: object
    required: [query]
    properties:
      query: {type: string}
file_proposal:
  description: >-
    Proposes one change. A person decides, and nothing changes until they accept. If the folio has changed since you
    were shown it, the proposal is refused as proposal_stale, and you are given the new text.
  arguments:
    type: object
    required: [change]
    properties:
      memo: {type: string, description: "Why, in a sentence or two."}
      base_revision: {type: integer, description: "Only if you read the folio without these tools: its revision then."}
      change:
        type: object
        required: [op]
        properties:
          op: {type: string, description: "edit_text, edit_fields, insert or remove; or rename, for a module whose name is a numbered heading."}
          folio_id: {type: string, description: "The folio to edit, or to remove with everything beneath it."}
          text: {type: string, description: "A content block's whole new text, with any number that is typed in it, and never a label."}
          fields: {type: object, description: All of a data block's fields.}
          after_id: {type: string, description: "For an insertion, the folio that the new one follows."}
          parent_id: {type: string, description: "In place of after_id, to draft an empty document or module: its id."}
          kind: {type: string, description: "For an insertion: content, data or module."}
          name: {type: string, description: "For a new or renamed module, its heading with any number, which its children do not repeat. A block needs none."}
          children:
            type: array
            description: A new module's folios, each with kind and perhaps name, text, fields or children.
            items: {type: object}

# These are for outside agents, who get no briefing, and do not wait for a person.
list_documents:
  description: Lists the documents that you may read, each with its root folio and the folios that you may propose changes to.
  arguments:
    type: object
    properties:
      after: {type: string, description: "The next of the page before, if there was one."}
get_proposal:
  description: "Says what has become of a proposal: pending, accepted, rejected or stale, with any reason that was given."
  arguments:
    type: object
    required: [proposal_id]
    properties:
      proposal_id: {type: string}
get_call:
  description: Waits a little for a call that was not finished, such as one that awaits a person's approval, and gives its result.
  arguments:
    type: object
    required: [call_id]
    properties:
      call_id: {type: string}
