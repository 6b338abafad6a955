package cli

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/npmtest"
)

func buildoutFolder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const echoYAML = "name: echo\nbody: {steps: [{id: saved, type: checkpoint}], output: '{{ input.text }}'}\n"

func TestCLITakesAFolderToAnAnsweringCoworker(t *testing.T) {
	u, _ := clitest.Start(t)
	document := u.ID("doc", "import", harness.Root("examples", "services-agreement.md"))
	folder := harness.Root("examples", "contract-answers")
	expect.Contains(t, u.Fails("buildout", "push", folder, "--bind", "term="+document), "bindings.term")
	expect.Contains(t, u.Launch("buildout", "push", folder, "--build").Exits(1).Stderr(), "could not run", "DOCUMENT_ID")
	pushed := u.Run("buildout", "push", folder, "--bind", "terms="+document, "--build", "--wait")
	id := strings.Fields(pushed)[0]
	expect.Contains(t, pushed, id+" 1\n", "3 of 3 cases pass")

	finding := u.ID("buildout", "flag", id, "1", "--text", "Is the limit enough?")
	expect.Contains(t, u.Run("buildout", "gate", id, "1"), "Blocked", finding, "Is the limit enough?")
	u.ID("buildout", "resolve", id, "1", finding, "--note", "Yes.")
	promote := func(number string) {
		_, command, _ := strings.Cut(u.Run("buildout", "gate", id, number), "  docket ")
		u.ID(strings.Fields(command)...)
	}
	promote("1")
	bot := u.ID("buildout", "install", id, "1")
	expect.Contains(t, u.Run("bot", "show", bot), "Asks for", "folio "+document+".0")
	u.ID("bot", "grant", bot, "folio", document+".0")
	const question = "When must the Customer pay an undisputed invoice?"
	expect.Contains(t, u.Run("conversation", "say", u.ID("conversation", "start", bot), question), "within 30 days")
	answered := u.JSON("bot", "run", bot, "--input", `{"question": "`+question+`"}`)
	expect.Contains(t, answered.Str("output"), "within 30 days")

	expect.SameText(t, u.ID("run", "save", answered.ID(), "--description", "From use"), 2)
	expect.Contains(t, u.Run("buildout", "build", id, "2", "--wait"), "4 of 4 cases pass")
	promote("2")
	u.ID("bot", "upgrade", bot)
	expect.Contains(t, u.Run("bot", "show", bot), id+" 2 ")
	u.ID("bot", "rollback", bot)
	expect.Contains(t, u.Run("bot", "show", bot), id+" 1 ")
	u.ID("buildout", "offer", id, "2")
	expect.Contains(t, u.Run("buildout", "marketplace"), "4/4")
	u.ID("buildout", "withdraw", id, "2")
	expect.Lacks(t, u.Run("buildout", "marketplace"), id)
	u.ID("buildout", "deprecate", id, "1")
	expect.Contains(t, u.Fails("buildout", "install", id, "1"), "version_deprecated")

	imported := u.Typing(u.Run("buildout", "export", id, "2")).ID("buildout", "create", "-")
	expect.SameText(t, u.JSON("buildout", "show", imported, "1").Str("digest"), u.JSON("buildout", "show", id, "2").Str("digest"))
	expect.Contains(t, u.Fails("buildout", "push", folder), "--buildout")
	expect.SameText(t, u.Run("buildout", "push", folder, "--buildout", id), id+" 3\n")
}

func TestCLIPushFailsTheJobAndWritesJUnit(t *testing.T) {
	u, _ := clitest.Start(t)
	folder := buildoutFolder(t, map[string]string{"buildout.yaml": echoYAML, "Evals.CSV": "__description,text,__expected\nfirst,a,a\n<second>,b,c\nthird,d,d\n"})
	report := filepath.Join(t.TempDir(), "junit.xml")
	p := u.Launch("buildout", "push", folder, "--build", "--junit", report).Exits(1)
	expect.Contains(t, p.Stdout(), "<second>", "2 of 3 cases pass")
	expect.Lacks(t, p.Stdout(), "third")
	expect.Contains(t, p.Stderr(), "3/3", "below the threshold")
	var junit struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(harness.Read(t, report)), &junit); err != nil || len(junit.Cases) != 3 {
		t.Fatalf("the report has %+v: %v", junit, err)
	}
	expect.SameText(t, []any{junit.Cases[0].Failure == nil, junit.Cases[1].Name, junit.Cases[1].Failure == nil}, "[true <second> false]")

	id := u.Typing(u.Run("buildout", "template", "classify")).ID("buildout", "create", "-")
	uploaded := u.Launch("buildout", "evals", id, "1", harness.TempFile(t, "suite.yaml", "tests: [{assert: [{type: javascript, value: 'true'}]}]")).Exits(0)
	expect.Contains(t, uploaded.Stderr(), "javascript")
}

func TestCLIRunsATypeScriptSuiteThroughTsx(t *testing.T) {
	u, _ := clitest.Start(t)
	suite := func(source string) string {
		return buildoutFolder(t, map[string]string{"buildout.yaml": echoYAML, "evals.ts": source})
	}
	sound := suite(`const words: string[] = ["a", "b", "c"]; console.log("noise");
		export default { tests: words.map((text) => ({ vars: { text }, assert: [{ type: "equals", value: text }] })) };`)
	u.Env = []string{"PATH=" + t.TempDir()}
	expect.Contains(t, u.Fails("buildout", "push", sound), "needs tsx")
	u.Env = []string{"PATH=" + filepath.Join(npmtest.Dir(t), "node_modules", ".bin") + string(os.PathListSeparator) + filepath.Dir(npmtest.Node(t))}
	expect.Contains(t, u.Run("buildout", "push", sound, "--build", "--wait"), "3 of 3 cases pass")
	expect.Contains(t, u.Fails("buildout", "push", suite(`export default [{ assert: [{ type: "equals", value: () => 1 }] }];`)), "value is code")
}

func TestCLIPushKeepsSavedCasesAndFailsOnAWeakenedSuite(t *testing.T) {
	u, _ := clitest.Start(t)
	const cases = "__description,text,__expected,__metadata:kind\nfirst,a,a,abuse\nsecond,b,c,\nthird,d,d,\n"
	folder := buildoutFolder(t, map[string]string{"buildout.yaml": echoYAML, "evals.csv": cases})
	id := strings.Fields(u.Launch("buildout", "push", folder, "--build", "--wait").Exits(1).Stdout())[0]
	u.ID("run", "save", u.JSON("buildout", "show", id, "1").Str("results.cases.0.run_ids.0"), "--description", "From use")

	if err := os.WriteFile(filepath.Join(folder, "evals.csv"), []byte(strings.Replace(cases, "b,c", "b,", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, number := range []string{"2", "3"} { // the first replaces a version in Planning, and the second follows a frozen one
		p := u.Launch("buildout", "push", folder, "--build", "--wait").Exits(1)
		expect.Contains(t, p.Stdout(), id+" "+number, "4 of 4 cases pass", `"second" has an assertion removed`)
		expect.Contains(t, p.Stderr(), "saved from runs are kept: 1", "the suite is weaker")
	}
}
