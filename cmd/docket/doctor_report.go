package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"docket/domain/prose"
)

type verdict string

const (
	verdictOK   verdict = "ok"
	verdictNote verdict = "note" // it works, but may not be what the operator wants
	verdictFail verdict = "FAIL"
)

// A finding is what the doctor saw of one thing, and what to do about it.
type finding struct {
	verdict               verdict
	subject, seen, remedy string
}

func fine(subject, format string, args ...any) finding {
	return finding{verdictOK, subject, fmt.Sprintf(format, args...), ""}
}

func caution(subject, seen, remedy string) finding {
	return finding{verdictNote, subject, seen, remedy}
}

func wrong(subject string, err error, remedy string) finding {
	return finding{verdictFail, subject, strings.TrimPrefix(err.Error(), subject+": "), remedy}
}

// report prints the findings, and returns an error if any is a failure.
func report(out io.Writer, findings []finding) error {
	table, failures := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), 0
	for _, f := range findings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.verdict, printable(f.subject), printable(f.seen))
		if f.remedy != "" {
			fmt.Fprintf(table, "\t\t%s\n", printable(f.remedy))
		}
		if f.verdict == verdictFail {
			failures++
		}
	}
	if err := table.Flush(); err != nil || failures == 0 {
		return err
	}
	return fmt.Errorf("%s to mend", prose.Count(failures, "thing"))
}

// printable makes one harmless line of a text that may quote another server.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// urlParts keeps a URL's scheme and host. Services put keys in any of the rest.
var urlParts = regexp.MustCompile(`(https?://)(?:[^\s"/]*@)?([^\s"/?#]*)[^\s"]*`)

// unanswered is wrong for a call that failed, whose error may quote the URL.
func unanswered(subject string, err error, remedy string) finding {
	f := wrong(subject, err, remedy)
	f.seen = urlParts.ReplaceAllString(f.seen, "$1$2")
	return f
}
