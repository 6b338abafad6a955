# Weights, thresholds, sets and rubrics. Each rubric is also the reply that its grader gives.
- description: no assertions
  vars: {output: Hello}
- description: no assertions under a threshold
  vars: {output: Hello}
  threshold: 0.5
- description: one of two fails
  vars: {output: Hello}
  assert:
    - {type: contains, value: Hello}
    - {type: contains, value: Goodbye}
- description: weights
  vars: {output: Hello}
  assert:
    - {type: contains, value: Hello, weight: 3}
    - {type: contains, value: Goodbye}
- description: a threshold is met exactly
  vars: {output: Hello}
  threshold: 0.75
  assert:
    - {type: contains, value: Hello, weight: 3}
    - {type: contains, value: Goodbye}
- description: a threshold is missed
  vars: {output: Hello}
  threshold: 0.8
  assert:
    - {type: contains, value: Hello, weight: 3}
    - {type: contains, value: Goodbye}
- description: a threshold of zero
  vars: {output: Hello}
  threshold: 0
  assert:
    - {type: contains, value: Goodbye}
- description: a failure with no weight
  vars: {output: Hello}
  assert:
    - {type: contains, value: Hello}
    - {type: contains, value: Goodbye, weight: 0}
- description: no weight at all
  vars: {output: Hello}
  assert:
    - {type: contains, value: Goodbye, weight: 0}
- description: no weight under a threshold
  vars: {output: Hello}
  threshold: 0.5
  assert:
    - {type: contains, value: Hello, weight: 0}
- description: fractions
  vars: {output: Hello}
  threshold: 0.3
  assert:
    - {type: contains, value: Hello, weight: 0.1}
    - {type: contains, value: Hello, weight: 0.2}
    - {type: contains, value: Goodbye, weight: 0.7}
- description: a set fails with its member
  vars: {output: Hello}
  assert:
    - {type: assert-set, assert: [{type: contains, value: Hello}, {type: contains, value: Goodbye}]}
- description: a set with a threshold
  vars: {output: Hello}
  assert:
    - {type: assert-set, threshold: 0.5, assert: [{type: contains, value: Hello}, {type: contains, value: Goodbye}]}
    - {type: contains, value: Hello}
- description: a set with a weight
  vars: {output: Hello}
  threshold: 0.6
  assert:
    - {type: assert-set, weight: 3, assert: [{type: contains, value: Hello, weight: 2}, {type: contains, value: Goodbye}]}
    - {type: contains, value: Goodbye}
- description: a set with no weight
  vars: {output: Hello}
  assert:
    - {type: assert-set, weight: 0, assert: [{type: contains, value: Goodbye}]}
    - {type: contains, value: Hello}
- description: a rubric is met
  vars: {output: Hello}
  metadata: {judgements: [&reply0 '{"pass": true, "score": 0.8}']}
  assert:
    - {type: llm-rubric, value: *reply0}
- description: a rubric is not met
  vars: {output: Hello}
  metadata: {judgements: [&reply1 '{"pass": false, "score": 0.3}']}
  assert:
    - {type: llm-rubric, value: *reply1}
- description: a judgement has no score
  vars: {output: Hello}
  metadata: {judgements: [&reply2 '{"pass": true}']}
  assert:
    - {type: llm-rubric, value: *reply2}
- description: a rubric is below its threshold
  vars: {output: Hello}
  metadata: {judgements: [&reply3 '{"pass": true, "score": 0.6}']}
  assert:
    - {type: llm-rubric, value: *reply3, threshold: 0.7}
- description: a negated rubric is met
  vars: {output: Hello}
  metadata: {judgements: [&reply4 '{"pass": true, "score": 0.8}']}
  assert:
    - {type: not-llm-rubric, value: *reply4}
- description: a negated rubric is not met
  vars: {output: Hello}
  metadata: {judgements: [&reply5 '{"pass": false, "score": 0.3}']}
  assert:
    - {type: not-llm-rubric, value: *reply5}
