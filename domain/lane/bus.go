package lane

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/file"
)

// A File is one of the file bus's. Its path is relative to .guild/runs/JOB.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Files is a job's file bus, as the log has it.
type Files struct {
	Items []File `json:"items"`
	Over  bool   `json:"over" doc:"The job has ended, so they will not change."`
	// Stored are too large to give here, or are no text.
	Stored []Artifact `json:"stored,omitempty" doc:"Its diffs and artifacts, to be downloaded by their digests."`
}

// HandoffPath is where on the bus a lane's receipt is.
func HandoffPath(specialist Specialist, task TaskID) string {
	return "handoffs/" + string(specialist) + "-" + string(task) + ".md"
}

// NotesPath is where on the bus a job's notes are.
const NotesPath = "notes.md"

// Files returns the file bus, to the workspace's people and to the job's hosts.
func (j *Job) Files(by access.Principal) (Files, error) {
	if err := j.VisibleTo(by); err != nil {
		return Files{}, err
	}
	files := Files{Over: j.Ended != ""}
	add := func(path, content string) { files.Items = append(files.Items, File{path, content}) }
	refer := func(path string, ref file.Ref) {
		if ref.Digest != "" {
			files.Stored = append(files.Stored, Artifact{path, ref})
		}
	}
	refer("branch.diff", j.head.Diff)
	notes := []string{"# Objective", j.Objective, "# Notes", cmp.Or(j.Notes, "None were given with the job.")}
	for _, l := range j.lanes {
		add(fmt.Sprintf("assignments/%s-%s.json", l.Specialist, l.ID), indented(struct {
			Task
			Feedback []string `json:"feedback,omitempty"`
		}{l.Task, l.feedback}))
		if l.receipt.Hash != "" {
			add(HandoffPath(l.Specialist, l.ID), l.receipt.Markdown)
		}
		refer(fmt.Sprintf("diffs/%s.diff", l.ID), l.work.Diff)
		for _, a := range l.work.Artifacts {
			refer(fmt.Sprintf("artifacts/%s/%s", l.ID, a.Path), a.Ref)
		}
		if learnt := append([]string{l.receipt.Notes}, l.receipt.Learnings...); cmp.Or(learnt...) != "" {
			notes = append(notes, "## From "+string(l.ID), strings.TrimSpace(strings.Join(learnt, "\n- ")))
		}
		for i, packet := range j.packets(&l) {
			if add(fmt.Sprintf("review/%s/packet-%d.json", l.ID, i+1), indented(packet)); i < len(l.reviews) {
				add(fmt.Sprintf("review/%s/result-%d.json", l.ID, i+1), indented(l.reviews[i]))
			}
		}
	}
	add(NotesPath, strings.Join(notes, "\n\n")+"\n")
	return files, nil
}

func indented(v any) string {
	data, _ := json.Marshal(v, jsontext.WithIndent("  ")) // it has been through the log as JSON
	return string(data) + "\n"
}
