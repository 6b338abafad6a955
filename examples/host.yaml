# docket host --config examples/host.yaml --work ~/src/project
name: build-box
concurrency: 4

agent:
  kind: claude
  pass_env: [ANTHROPIC_API_KEY]
  models: {cheap: haiku, mid: sonnet, powerful: opus}

checks:
  test: [go, test, ./...]

# To run the tester's lanes, and every review, on another box. Codex has no native rung, so without tmux
# this also needs `highest_rung: subagent`.
#
# routing:
#   - specialists: [tester]
#     reviews: true
#     ssh: agent@test-box
#     agent: {kind: codex}
