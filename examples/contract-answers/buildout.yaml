# Needs no model. Import examples/services-agreement.md, then:
#   docket buildout push examples/contract-answers --bind terms=DOCUMENT_ID --build --wait
name: contract-answers
manifest:
  description: Answers a question by quoting the contract, with citations.
  threshold: 1
  sources:
    - {name: terms, document: DOCUMENT_ID}
body:
  steps:
    - {id: find, type: retrieval, source: terms, query: "{{ input.question }}", limit: 2}
  handlers:
    answer: "size(steps.find.chunks) > 0 ? steps.find.text : 'The contract does not say.'"
  output: "{{ handlers.answer }}"
