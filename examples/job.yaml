# Run this from inside your repository: docket job run --watch job.yaml
# It ends in the branch docket/JOB. The host's configuration must name the check, as in `checks: {test: [make, test]}`.
objective: Add a CSV export to the orders page.
notes: Follow the style of the code around your change.
lanes:
  - task_id: design
    specialist: architect
    tier: powerful
    permission: deny
    prompt: Read the orders code, and say in your receipt which columns the export should have and where it belongs.

  # These two run at the same time, each in its own worktree.
  - task_id: build
    specialist: backend
    depends_on: [design]
    prompt: Build the export as designed, with tests.
    checks: [test]
    # review: {person_id: PERSON_ID}
  - task_id: document
    specialist: writer
    tier: cheap
    depends_on: [design]
    prompt: Describe the export in the manual.

  # This one starts with the work of both.
  - task_id: reconcile
    specialist: tester
    depends_on: [build, document]
    prompt: Try each example in the manual against the export, and mend whichever is wrong.
    checks: [test]
