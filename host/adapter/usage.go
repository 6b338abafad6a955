package adapter

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
	"docket/domain/prose"
)

const (
	// maxLine is the longest line of output that is read as an event.
	maxLine = 8 << 20
	// maxShown is how many characters of a tool's input or result are shown.
	maxShown = 300
	// usagePrefix begins a line on stderr in which a command reports its usage.
	usagePrefix = "docket-usage:"
)

// An Observer reads one run's output as it comes. It shows what the agent says and does, and counts what that takes.
type Observer struct {
	// Stdout and Stderr take the agent's. They never fail, as a lane does not depend on being watched.
	Stdout, Stderr io.Writer

	model  string
	began  time.Time
	reader eventReader
	lines  []*lineWriter

	mu     sync.Mutex
	screen io.Writer
}

// An eventReader understands one run of one program.
type eventReader interface {
	// read takes a line, and returns what to show of it.
	read(line []byte) (shown string)
	usage() lane.Usage
}

// Observe begins to time a run, whose readable output goes to screen.
func Observe(s Settings, l Launch, screen io.Writer) *Observer {
	o := &Observer{model: s.Models[l.Tier], began: time.Now(), screen: screen}
	plain := &lineWriter{line: func(line []byte) { o.show(string(line)) }}
	events := &lineWriter{line: func(line []byte) { o.show(o.reader.read(line)) }}
	o.Stdout, o.Stderr, o.lines = events, plain, []*lineWriter{plain, events}
	switch s.Kind {
	case lane.Claude:
		o.reader = new(claudeReader)
	case lane.Codex:
		o.reader = new(codexReader)
	case lane.OpenCode:
		o.reader = new(opencodeReader)
	default:
		o.reader, o.Stdout, o.Stderr = new(commandReader), plain, events
	}
	return o
}

func (o *Observer) show(text string) {
	if text != "" {
		o.mu.Lock()
		defer o.mu.Unlock()
		_, _ = io.WriteString(o.screen, strings.TrimSuffix(text, "\n")+"\n")
	}
}

// End returns what the run took. Call it once the agent's output has ended.
func (o *Observer) End() *lane.Usage {
	for _, w := range o.lines {
		w.flush()
	}
	u := o.reader.usage()
	if u.Check() != nil {
		u = lane.Usage{}
	}
	u.Model, u.Seconds = cmp.Or(u.Model, o.model), max(time.Since(o.began).Round(time.Millisecond), time.Millisecond).Seconds()
	return &u
}

// A lineWriter hands on whole lines, and the start of one that is too long.
type lineWriter struct {
	line func([]byte)
	kept []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if w.kept = append(w.kept, part[:min(len(part), maxLine-len(w.kept))]...); bytes.HasSuffix(part, []byte("\n")) {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.kept) > 0 {
		w.line(w.kept)
	}
	w.kept = w.kept[:0]
}

// narrate describes the event in a line. Any other line, such as a launcher's notice, is shown as it is.
func narrate[T any](line []byte, describe func(T) string) string {
	if !bytes.HasPrefix(line, []byte("{")) {
		return string(line)
	}
	if found := events[T](line); len(found) == 1 {
		return describe(found[0])
	}
	return ""
}

// called shows a call by the argument that says most about it.
func called(tool string, input jsontext.Value) string {
	var args struct {
		Command  string `json:"command"`
		Pattern  string `json:"pattern"`
		FilePath string `json:"filepath,case:ignore"`
		Name     string `json:"name"`
	}
	_ = json.Unmarshal(input, &args) // any other call is shown by its tool alone
	return action(tool, cmp.Or(args.Command, args.Pattern, args.FilePath, args.Name))
}

func action(tool, subject string) string {
	return strings.TrimSpace("> "+tool+" "+excerpt(subject)) + "\n"
}

func returned(result string) string {
	if result = excerpt(result); result == "" {
		return ""
	}
	return "  " + result + "\n"
}

func problem(message string) string { return "Error: " + message + "\n" }

// excerpt strikes tokens before it cuts, as most of one would no longer be known for what it is.
func excerpt(text string) string {
	return prose.Excerpt(lane.Tail{}.Append(text[:min(len(text), lane.MaxOutput/4)]).Text, maxShown)
}

// counted returns a program's counts. No model call is without tokens, so the programs' zeros mean that they do not know.
func counted(input, cached, output int64, cost float64) (u lane.Usage) {
	if input > 0 {
		u.InputTokens, u.CachedTokens = &input, &cached
	}
	if output > 0 {
		u.OutputTokens = &output
	}
	if cost > 0 {
		u.CostUSD = &cost
	}
	return u
}

// A commandReader adds up the reports on a command's stderr.
type commandReader struct{ total *lane.Usage }

func (r *commandReader) read(line []byte) string {
	report, found := bytes.CutPrefix(line, []byte(usagePrefix))
	if !found {
		return string(line)
	}
	var u lane.Usage
	if err := cmp.Or(json.Unmarshal(report, &u, json.RejectUnknownMembers(true)), u.Check()); err != nil {
		return problem("Docket cannot read this " + usagePrefix + " line: " + err.Error())
	}
	if r.total != nil {
		u = lane.Total(*r.total, u)
	}
	r.total = &u
	return ""
}

func (r *commandReader) usage() lane.Usage { return *cmp.Or(r.total, new(lane.Usage)) }
