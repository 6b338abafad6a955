package lane

import (
	"bytes"
	"strings"

	"docket/domain/file"
)

// These bound what a reviewing agent is shown, in bytes: of the diff, of one artifact, and of all the artifacts.
const maxShownDiff, maxShownArtifact, maxShownArtifacts = 96 << 10, 16 << 10, 64 << 10

// Attachments returns the diff and the artifacts, to follow a reviewing agent's instructions. They are read each time that
// they are needed, so that the log holds them only as files. read returns the first bytes of one.
func (p *Packet) Attachments(read func(ref file.Ref, most int) ([]byte, error)) (string, error) {
	if p == nil || p.Diff.Size == 0 && len(p.Artifacts) == 0 {
		return "", nil
	}
	type attachment struct {
		Path, Text string
		Omitted    int64
	}
	show := func(path string, ref file.Ref, most int) (attachment, error) {
		head, err := read(ref, most)
		if bytes.IndexByte(head, 0) >= 0 { // it is no text
			head = nil
		}
		return attachment{path, strings.ToValidUTF8(string(head), "\uFFFD"), ref.Size - int64(len(head))}, err
	}
	var (
		shown struct {
			Diff      attachment
			Artifacts []attachment
			More      int
		}
		err error
	)
	shown.Diff, err = show("", p.Diff, maxShownDiff)
	for i, room := 0, maxShownArtifacts; i < len(p.Artifacts) && room > 0 && err == nil; i++ {
		var a attachment
		a, err = show(p.Artifacts[i].Path, p.Artifacts[i].Ref, min(room, maxShownArtifact))
		shown.Artifacts, room = append(shown.Artifacts, a), room-max(len(a.Path)+len(a.Text), 1<<10)
	}
	shown.More = len(p.Artifacts) - len(shown.Artifacts)
	return brief("attachments", shown), err
}

// UnderReview returns the packet that an agent is judging for a lane, or nil.
func (j *Job) UnderReview(id TaskID) *Packet {
	if l := j.lane(id); l != nil && l.held.Role == Review {
		return new(j.packet(l))
	}
	return nil
}
