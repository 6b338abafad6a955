package cli

import (
	"encoding/xml"
	"os"

	"docket/domain/buildout"
)

type (
	junitReport struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		Failure *junitFailure `xml:"failure"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Runs    string `xml:",chardata"`
	}
)

func writeJUnit(path, name string, results buildout.Tally) error {
	report := junitReport{Suite: junitSuite{Name: name, Tests: results.Total, Failures: results.Total - results.Passed}}
	for _, r := range results.Cases {
		c := junitCase{Name: caseTitle(r), Class: name}
		if !r.Pass {
			c.Failure = &junitFailure{Message: r.Reason, Runs: "runs: " + commas(r.Runs)}
		}
		report.Suite.Cases = append(report.Suite.Cases, c)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(data)+"\n"), 0o600)
}
