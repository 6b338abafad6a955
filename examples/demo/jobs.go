package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/lane"
	"docket/projections"
	"docket/transport/api"
)

const hostConfig = `work: contracts
tmux: false
checks: {%[2]s: [%[1]q, -check]}
agent:
  kind: command
  command: [%[1]q, -agent]
  read_only_command: [%[1]q, -agent]
  permissions: [deny, allow]
  tool_support: {subagent: true, independent_agents: true}
`

// host starts a real one, whose agent is this program, in a repository that holds the contract.
func (f *filler) host(contract []byte) {
	self, err := os.Executable()
	work, config := filepath.Join(f.folder, "contracts"), filepath.Join(f.folder, "host.yaml")
	f.err = cmp.Or(f.err, err, os.Mkdir(work, 0o700), os.WriteFile(filepath.Join(work, contractFile), contract, 0o600),
		os.WriteFile(config, fmt.Appendf(nil, hostConfig, self, referencesCheck), 0o600))
	f.git(work, "init")
	f.git(work, "add", contractFile)
	f.git(work, "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message", "Add the Services Agreement")

	registered := f.post("/hosts", api.NewHost{Name: "Demo host"})
	host := f.command([]string{"DOCKET_URL=" + f.url, "DOCKET_TOKEN=" + registered.Token}, "host", "--config", config)
	host.Stderr = nil
	if f.err != nil {
		return
	} else if f.err = host.Start(); f.err != nil {
		return
	}
	f.started = append(f.started, host)
	await(f, "/hosts/"+registered.ID, func(h projections.Host) bool { return h.Live })
}

// git runs without the user's own configuration, which may sign commits or name hooks.
func (f *filler) git(folder string, args ...string) {
	if f.err != nil {
		return
	}
	cmd := exec.CommandContext(f.ctx, "git", args...)
	cmd.Dir, cmd.Env = folder, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		f.err = fmt.Errorf("git: %w: %s", err, out)
	}
}

// jobs leaves one that has ended in a branch, one whose diff waits for a review, and one whose plan waits.
func (f *filler) jobs(reviewer access.PersonID) {
	first := "/jobs/" + f.post("/jobs", lane.Spec{Objective: "Check the Services Agreement before it is signed."}).ID
	if p := await(f, first, func(j projections.Job) bool { return j.Plan != nil }).Plan; p != nil {
		f.post("/approvals/"+string(p.Approval)+"/approve", approval.Verdict{Hash: p.Hash})
	}
	await(f, first, func(j projections.Job) bool { return j.State.Over() })
	f.post("/jobs", lane.Spec{Objective: "Lengthen the notice period.", Lanes: []lane.Task{
		{ID: "notice", Specialist: "drafter", Prompt: "Give each party 90 days' notice.", Checks: []lane.CheckName{referencesCheck}, Review: &lane.Reviewer{Person: reviewer}},
	}})
	f.post("/jobs", lane.Spec{Objective: "Check the Services Agreement once more."})
}
