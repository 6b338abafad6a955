package tests

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/npmtest"
)

func cliFolder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const cliEcho = "name: echo\nbody: {steps: [{id: saved, type: checkpoint}], output: '{{ input.text }}'}\n"

func TestCLITakesAFolderToAnAnsweringCoworker(t *testing.T) {
	u, _ := cliStart(t)
	document := u.id("doc", "import", harness.Root("examples", "services-agreement.md"))
	folder := harness.Root("examples", "contract-answers")
	cliHas(t, u.fails("buildout", "push", folder, "--bind", "term="+document), "bindings.term")
	cliHas(t, u.launch("buildout", "push", folder, "--build").exits(1).stderr(), "could not run", "DOCUMENT_ID")
	pushed := u.run("buildout", "push", folder, "--bind", "terms="+document, "--build", "--wait")
	id := strings.Fields(pushed)[0]
	cliHas(t, pushed, id+" 1\n", "3 of 3 cases pass")

	finding := u.id("buildout", "flag", id, "1", "--text", "Is the limit enough?")
	cliHas(t, u.run("buildout", "gate", id, "1"), "Blocked", finding, "Is the limit enough?")
	u.id("buildout", "resolve", id, "1", finding, "--note", "Yes.")
	promote := func(number string) {
		_, command, _ := strings.Cut(u.run("buildout", "gate", id, number), "  docket ")
		u.id(strings.Fields(command)...)
	}
	promote("1")
	bot := u.id("buildout", "install", id, "1")
	cliHas(t, u.run("bot", "show", bot), "Asks for", "folio "+document+".0")
	u.id("bot", "grant", bot, "folio", document+".0")
	const question = "When must the Customer pay an undisputed invoice?"
	cliHas(t, u.run("conversation", "say", u.id("conversation", "start", bot), question), "within 30 days")
	answered := u.json("bot", "run", bot, "--input", `{"question": "`+question+`"}`)
	cliHas(t, answered.Str("output"), "within 30 days")

	cliEqual(t, u.id("run", "save", answered.ID(), "--description", "From use"), 2)
	cliHas(t, u.run("buildout", "build", id, "2", "--wait"), "4 of 4 cases pass")
	promote("2")
	u.id("bot", "upgrade", bot)
	cliHas(t, u.run("bot", "show", bot), id+" 2 ")
	u.id("bot", "rollback", bot)
	cliHas(t, u.run("bot", "show", bot), id+" 1 ")
	u.id("buildout", "offer", id, "2")
	cliHas(t, u.run("buildout", "marketplace"), "4/4")
	u.id("buildout", "withdraw", id, "2")
	cliLacks(t, u.run("buildout", "marketplace"), id)
	u.id("buildout", "deprecate", id, "1")
	cliHas(t, u.fails("buildout", "install", id, "1"), "version_deprecated")

	imported := u.typing(u.run("buildout", "export", id, "2")).id("buildout", "create", "-")
	cliEqual(t, u.json("buildout", "show", imported, "1").Str("digest"), u.json("buildout", "show", id, "2").Str("digest"))
	cliHas(t, u.fails("buildout", "push", folder), "--buildout")
	cliEqual(t, u.run("buildout", "push", folder, "--buildout", id), id+" 3\n")
}

func TestCLIPushFailsTheJobAndWritesJUnit(t *testing.T) {
	u, _ := cliStart(t)
	folder := cliFolder(t, map[string]string{"buildout.yaml": cliEcho, "Evals.CSV": "__description,text,__expected\nfirst,a,a\n<second>,b,c\nthird,d,d\n"})
	report := filepath.Join(t.TempDir(), "junit.xml")
	p := u.launch("buildout", "push", folder, "--build", "--junit", report).exits(1)
	cliHas(t, p.stdout(), "<second>", "2 of 3 cases pass")
	cliLacks(t, p.stdout(), "third")
	cliHas(t, p.stderr(), "3/3", "below the threshold")
	var junit struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(harness.Read(t, report)), &junit); err != nil || len(junit.Cases) != 3 {
		t.Fatalf("the report has %+v: %v", junit, err)
	}
	cliEqual(t, []any{junit.Cases[0].Failure == nil, junit.Cases[1].Name, junit.Cases[1].Failure == nil}, "[true <second> false]")

	id := u.typing(u.run("buildout", "template", "classify")).id("buildout", "create", "-")
	uploaded := u.launch("buildout", "evals", id, "1", cliFile(t, "suite.yaml", "tests: [{assert: [{type: javascript, value: 'true'}]}]")).exits(0)
	cliHas(t, uploaded.stderr(), "javascript")
}

func TestCLIRunsATypeScriptSuiteThroughTsx(t *testing.T) {
	u, _ := cliStart(t)
	suite := func(source string) string {
		return cliFolder(t, map[string]string{"buildout.yaml": cliEcho, "evals.ts": source})
	}
	sound := suite(`const words: string[] = ["a", "b", "c"]; console.log("noise");
		export default { tests: words.map((text) => ({ vars: { text }, assert: [{ type: "equals", value: text }] })) };`)
	u.env = []string{"PATH=" + t.TempDir()}
	cliHas(t, u.fails("buildout", "push", sound), "needs tsx")
	u.env = []string{"PATH=" + filepath.Join(npmtest.Dir(t), "node_modules", ".bin") + string(os.PathListSeparator) + filepath.Dir(npmtest.Node(t))}
	cliHas(t, u.run("buildout", "push", sound, "--build", "--wait"), "3 of 3 cases pass")
	cliHas(t, u.fails("buildout", "push", suite(`export default [{ assert: [{ type: "equals", value: () => 1 }] }];`)), "value is code")
}
