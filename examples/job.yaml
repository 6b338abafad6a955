objective: Add a CSV export to the orders page.
notes: The project is in the work folder. Its tests run with `make test`.
lanes:
  - task_id: design
    specialist: architect
    tier: powerful
    permission: deny
    prompt: Read the orders code, and say in your receipt which columns the export should have and where it belongs.
  - task_id: build
    specialist: backend
    depends_on: [design]
    prompt: Build the export as designed, with tests.
    # review: {person_id: PERSON_ID}
  - task_id: document
    specialist: writer
    tier: cheap
    depends_on: [design]
    prompt: Describe the export in the manual.
  - task_id: check
    specialist: tester
    depends_on: [build, document]
    prompt: Run the tests, and check that the manual and the export agree.
