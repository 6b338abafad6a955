package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/expr"
)

var handlers = map[string]string{
	"late": "input.days > 3", "tone": `handlers.late ? "firm" : "kind"`, "sent": "steps.send.ok",
	"ping": "handlers.pong", "pong": "handlers.ping", "broken": "input.nothing",
	"heavy": "input.many.map(n, n).size()",
}

var values = expr.Values{
	Input: jsontext.Value(`{"days":4,"whole":2.0,"price":1.5,"huge":1e21,"name":"{{ 1 }}","tags":{"b":1,"a":null},"long":"` +
		strings.Repeat("x", 200_000) + `","many":[` + strings.Repeat("1,", 2000) + `1]}`),
	Steps:    map[string]jsontext.Value{"find": jsontext.Value(`{"text":"<found>"}`)},
	Handlers: handlers,
}

// expect takes a want that begins with ! for a part of an error.
func expect(t *testing.T, source string, got any, err error, want string) {
	t.Helper()
	part, fails := strings.CutPrefix(want, "!")
	if fails != (err != nil) || fails && !strings.Contains(err.Error(), part) || !fails && fmt.Sprint(got) != want {
		t.Errorf("%.80s: got %.80v and %v, want %s", source, got, err, want)
	}
}

func TestText(t *testing.T) {
	for template, want := range map[string]string{
		`{{ input.days + 1 }} {{ input.whole + 1 }} {{ input.price * 2.0 }}`: "5 3 3",
		`{{ input.huge }}`:                                      "1000000000000000000000",
		`{{ input.name }} {{ steps.find.text }}!`:               "{{ 1 }} <found>!",
		`{{ input.tags }} {{ input.tags.map(k, k).join("-") }}`: `{"a":null,"b":1} a-b`,
		`{{ "}}\"" + r'\' + '''a'}}''' }}{{ {"a":{"b":1}}}}`:    `}}"\a'}}{"a":{"b":1}}`,
		`{{ handlers.tone.upperAscii().replace("F", "f") }}`:    "fIRM",
		`{{ "%s, %d".format([input.name, input.days]) }} {{ [input.name].join() }} {{ 4 in [input.days] }} {{ [[1]][0] + [2] }}`: "{{ 1 }}, 4 {{ 1 }} true [1,2]",

		`{{ true ? 1 : handlers.broken }}`:               "1",
		`{{ handlers.broken }}`:                          `!handlers.broken has an error at line 1, column 6: there is no key "nothing"`,
		`{{ handlers.ping }}`:                            "!cycle",
		`{{ "\u0000" }}`:                                 "!NUL",
		`{{ input.long }}{{ input.long }}`:               "!256 KiB",
		`{{ input.many.map(n, handlers.heavy).size() }}`: "2001",
	} {
		got, err := values.Text(template)
		expect(t, template, got, err, want)
	}
}

func TestCostIsBounded(t *testing.T) {
	for _, source := range []string{
		`input.many.map(a, input.many.map(b, b)).size()`,
		`input.long.replace("x", input.long.substring(199900)).size()`,
		`input.many.map(n, input.long).join().size()`,
		`[input.long]` + strings.Repeat(".map(a, a + a)", 10) + `.size()`,
		`[[1]]` + strings.Repeat(".map(a, [a,a,a,a,a,a,a,a])", 9) + `.map(a, a == a)`,
	} {
		got, err := values.Text("{{" + source + "}}")
		expect(t, source, got, err, "!costs more")
	}
	got, err := values.Text(strings.Repeat("{{ input.many.map(n, n).size() }}", 200))
	expect(t, "many expressions", got, err, "!costs more")
}

func TestLargeAndDeepInput(t *testing.T) {
	deep := strings.Repeat(`{"a":[`, 40) + strings.Repeat("]}", 40)
	v := expr.Values{Input: jsontext.Value(`{"deep":` + deep + `,"rows":[` + strings.Repeat(`{"a":1},`, 11_999) + `{"a":2}]}`)}
	got, err := v.Text(`{{ input.deep }} {{ input.rows.filter(r, r.a == 2).size() }}`)
	expect(t, "large input", got, err, deep+" 1")
}

func TestCondition(t *testing.T) {
	for source, want := range map[string]string{
		"input.days > 3 && input.price > 1": "true", " {{ has(input.send) }}\n": "false",
		"input.send": `!no key "send"; supply it, or test for it first with has()`, "input.days": "!not true or false",
	} {
		got, err := values.Condition(source)
		expect(t, source, got, err, want)
	}
}

func TestJSON(t *testing.T) {
	got, err := values.JSON(jsontext.Value(`{"{{k}}":"{{ input.days }}","l":["in {{ input.days }}",1.50,"{{ input.tags }}"]}`))
	expect(t, "JSON", got, err, `{"{{k}}":4,"l":["in 4",1.50,{"a":null,"b":1}]}`)
}

func TestChecks(t *testing.T) {
	s := expr.Scope{Steps: []string{"find"}, Handlers: handlers}
	for template, want := range map[string]string{
		`{{ steps.find.text }} {{ handlers.tone }} {{ input.l.map(steps, steps.x) }}`: "",
		"a\né {{ steps.send }}":   "!line 2, column 6: steps.send is not an earlier step",
		`{{ steps["send"] }}`:     "!steps.send is not",
		`{{ handlers.sent }}`:     "!handlers.sent has an error at line 1, column 1: steps.send",
		`{{ handlers.none }}`:     `!no handler called "none"`,
		`{{ handlers[input.x] }}`: "!outright",
		"{{ 1 +\n  inpt }}":       "!line 2, column 3: undeclared reference to 'inpt'",
		`a {{ "}}`:                "!column 3: this {{ has no }}",
		`{{ [1]` + strings.Repeat(".map(x, {x: x})", 25) + ` }}`:                    "", // its type would have 2^25 parts
		`{{ [1]` + strings.Repeat(".map(x, [[[[[[[[[[[[x]]]]]]]]]]]])", 28) + ` }}`: "", // and this one be 365 deep
		`{{ }}`: "!empty",
		"{{" + strings.Repeat("(", 99) + "1" + strings.Repeat(")", 99) + "}}": "!recursion",
	} {
		expect(t, template, "", s.CheckText(template), want)
	}
	expect(t, "condition", "", s.CheckCondition("input.send"), "")
	expect(t, "condition", "", s.CheckCondition("1 + 1"), "!not true or false")
	expect(t, "handler", "", s.CheckHandler("ping"), "!ping uses pong uses ping")
	expect(t, "JSON", "", s.CheckJSON(jsontext.Value(`{"to":[1,"{{ steps.x }}"]}`)), "!at to[1] has an error")
}
