package limits

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/runtest"
)

func letters(n int) string { return strings.Repeat("a", n) }

// series joins n copies of a pattern with commas, each with its number in the place of #.
func series(n int, pattern string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i))
	}
	return strings.Join(items, ",")
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// shares divides a total into parts of at most some size.
func shares(total, most int) []int {
	return append(slices.Repeat([]int{most}, (total-1)/most), (total-1)%most+1)
}

func requestLimits(cappedNode) []limit {
	padded := func(path, body string) func(int) probe {
		return func(size int) probe { return posting(path, harness.RawJSON(body+strings.Repeat(" ", size-len(body)))) }
	}
	header := func(name string) func(int) probe {
		return func(size int) probe {
			return probe{method: http.MethodPost, path: "/people", body: harness.Obj{"name": "A"}, headers: []string{name, letters(size)}}
		}
	}
	get := func(path string) probe { return probe{method: http.MethodGet, path: path} }
	return []limit{
		{name: "a body", most: 4 * mib, far: 20 * mib, status: 413, says: "4 MiB", request: padded("/people", `{"name":"A"}`)},
		{name: "a skill's body", most: mib, far: 4 * mib, status: 413, says: "1 MiB", request: padded("/skills", `{"name":"a","description":"A"}`)},
		{name: "a bundle's body", most: mib, far: 4 * mib, status: 413, says: "1 MiB", request: padded("/buildouts", "{"+buildtest.SmallBundle+"}")},
		{name: "a job's body", most: mib, far: 4 * mib, status: 413, says: "1 MiB", request: padded("/jobs", "{}"), unreachable: true},
		{name: "an idempotency key", most: 255, far: 60 * kib, status: 422, says: "255", request: header("Idempotency-Key")},
		{name: "a correlation id", most: 128, far: 60 * kib, status: 422, says: "128", request: header("X-Correlation-Id")},
		{name: "a page", most: 1000, far: 1 << 30, status: 422, says: "1000", request: func(n int) probe { return get(fmt.Sprint("/people?limit=", n)) }},
		{name: "topics", most: 200, far: 4000, status: 422, says: "200", unreachable: true, request: func(n int) probe {
			return get("/live?topics=" + series(n, "document:#"))
		}},
	}
}

func formatLimits(cappedNode) []limit {
	withVar := func(value string) string {
		return `{` + buildtest.SmallBundle + `,"evals":[{"vars":{"a":` + value + `}}]}`
	}
	const aroundVar = 4 // levels
	return []limit{
		{name: "JSON's nesting", most: 100, far: 400_000, status: 422, says: "100 levels", request: func(n int) probe {
			return posting("/buildouts", harness.RawJSON(withVar(nestedLists(n-aroundVar))))
		}},
		{name: "YAML's nesting", most: 100, far: 400_000, status: 422, says: "100 levels", request: func(n int) probe {
			return posting("/buildouts", harness.YAML(withVar(nestedLists(n-aroundVar))))
		}},
		{name: "JSON's values", most: 500_000, far: 1_390_000, status: 422, says: "500000 values", unreachable: true, request: func(n int) probe {
			const around = 5
			return posting("/documents/none/changes", harness.RawJSON(`{"change":{"children":[{}`+strings.Repeat(",{}", n-around-1)+`]}}`))
		}},
		{name: "YAML's aliases, in doublings of a KiB", most: 8, far: 60, status: 422, says: "1 MiB through its aliases", request: func(n int) probe {
			list := "&a0 " + letters(kib)
			for i := range n {
				list += fmt.Sprintf(", &a%d [*a%d, *a%[2]d]", i+1, i)
			}
			return posting("/buildouts", harness.YAML(withVar("["+list+", *a8]")))
		}},
		{name: "YAML's %TAG directives", most: 1000, far: 60_000, status: 422, says: "1000 %TAG", unreachable: true, request: func(n int) probe {
			return posting("/buildouts", harness.YAML(strings.Repeat("%TAG ! a\n", n)+"---\n"+withVar("1")))
		}},
		{name: "a key that is not known", most: 200, far: 4*mib - 10, status: 422, says: "not a known field", unreachable: true, request: func(n int) probe {
			return posting("/people", harness.Obj{letters(n): 1})
		}},
	}
}

// textField makes requests in which one field of a body has so many letters.
func textField(path, field string, body harness.Obj) func(int) probe {
	return func(size int) probe {
		body[field] = letters(size)
		return posting(path, body)
	}
}

func rosterLimits(cappedNode) []limit {
	skill := func() harness.Obj { return harness.Obj{"name": "a", "description": "A"} }
	return []limit{
		{name: "a name", most: 200, far: 3 * mib, status: 422, says: "to 200", request: textField("/bots", "name", cast.BotProfile("public"))},
		{name: "a title", most: 200, far: 3 * mib, status: 422, says: "to 200", request: textField("/documents", "title", harness.Obj{})},
		{name: "a role", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB", request: textField("/bots", "role_description", cast.BotProfile("public"))},
		{name: "a guide", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB", request: textField("/projects", "guide", harness.Obj{"name": "A"})},
		{name: "a skill's name", most: 64, far: 200, status: 422, says: "to 64", request: textField("/skills", "name", skill())},
		{name: "a skill's description", most: 4 * kib, far: 1000 * kib, status: 422, says: "4 KiB", request: textField("/skills", "description", skill())},
		{name: "a skill's instructions", most: 256 * kib, far: 1000 * kib, status: 422, says: "256 KiB", request: textField("/skills", "instructions", skill())},
		{name: "a URL", most: 2 * kib, far: 3 * mib, status: 422, says: "2 KiB", unreachable: true, request: func(n int) probe {
			const origin = "http://127.0.0.1/"
			return posting("/subscriptions", harness.Obj{"url": origin + letters(n-len(origin))})
		}},
		{name: "a subscription's types", most: 200, far: 400_000, status: 422, says: "to 200", unreachable: true, request: func(n int) probe {
			return posting("/subscriptions", harness.Obj{"types": slices.Repeat([]string{"*"}, n)})
		}},
	}
}

func documentLimits(n cappedNode) []limit {
	l := doctest.NewLease(n.Actor)
	change := func(change any) probe { return posting(l.Path+"/changes", harness.Obj{"change": change}) }
	insert := func(document string, blocks []int) probe {
		var children []harness.Obj
		for _, size := range blocks {
			children = append(children, harness.Obj{"kind": "content", "text": letters(size)})
		}
		return posting("/documents/"+document+"/changes", harness.Obj{"change": harness.Obj{
			"op": "insert", "parent_id": document + ".0", "kind": "module", "name": "More", "children": children,
		}})
	}
	const block, blocks = 250 * kib, 16
	long := n.Post("/documents", harness.Markdown(strings.Repeat(letters(block)+"\n\n", blocks))).ID()
	bot := n.Post("/bots", cast.BotProfile("private")).ID()
	n.Post("/bots/"+bot+"/pause", nil)
	proposal := l.Propose(n.Actor, l.Roof, doctest.TextEdit(l.Roof, "Nobody does.")).OK().ID()
	return []limit{
		{name: "a folio's text", most: 256 * kib, far: 3 * mib, status: 422, says: "256 KiB", request: func(n int) probe { return change(doctest.TextEdit(l.Due, letters(n))) }},
		{name: "a folio's fields", most: 256 * kib, far: 3 * mib, status: 422, says: "256 KiB", request: func(n int) probe {
			return change(harness.Obj{"op": "edit_fields", "folio_id": l.Figures, "fields": harness.Obj{"a": letters(n - len(`{"a":""}`))}})
		}},
		{name: "an imported block", most: 256 * kib, far: 4 * mib, status: 422, says: "256 KiB", request: func(n int) probe {
			return posting("/documents", harness.Markdown(letters(n)))
		}},
		{name: "what one command stores", most: mib, far: 3 * mib, status: 413, says: "1 MiB", unreachable: true, request: func(n int) probe {
			return insert(l.ID, shares(n, block))
		}},
		{name: "a document's size", most: 4 * mib, far: 7 * mib, status: 413, says: "4 MiB in", request: func(n int) probe {
			return insert(long, shares(n-blocks*block, block))
		}},
		{name: "a document's folios", most: 200_000, far: 1_390_000, status: 422, says: "200000 folios", unreachable: true, request: func(n int) probe {
			return posting("/documents", harness.Markdown(strings.Repeat("a\n\n", n-1))) // and its root
		}},
		{name: "an import's depth", most: 32, far: 2000, status: 422, says: "32 deep", request: func(n int) probe {
			var list strings.Builder
			for depth := range n {
				list.WriteString(strings.Repeat("  ", depth) + "- a\n")
			}
			return posting("/documents", harness.Markdown(list.String()))
		}},
		{name: "a change's depth", most: 32, far: 48, status: 422, says: "32 deep", request: func(n int) probe {
			module := harness.Obj{"kind": "module", "name": "A"}
			for range n - 1 {
				module = harness.Obj{"kind": "module", "name": "A", "children": []any{module}}
			}
			module["op"], module["parent_id"] = "insert", l.Root
			return change(module)
		}},
		{name: "a comment", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB", request: textField(l.Path+"/comments", "text", harness.Obj{"anchor_id": l.Due})},
		{name: "a memo", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB",
			request: textField(l.Path+"/proposals", "memo", harness.Obj{"anchor_id": l.Due, "change": doctest.TextEdit(l.Due, "Never.")})},
		{name: "a reason", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB", request: textField(l.Path+"/proposals/"+proposal+"/reject", "reason", harness.Obj{})},
		{name: "a turn", most: 64 * kib, far: 3 * mib, status: 422, says: "64 KiB", request: textField(runtest.Open(n.Actor, bot)+"/turns", "text", harness.Obj{})},
	}
}

// bundleOf posts a bundle with the given members of its manifest and its body.
func bundleOf(manifest, body string) probe {
	return posting("/buildouts", harness.RawJSON(`{"name":"a","manifest":{`+manifest+`},"body":{`+body+`}}`))
}

const oneStep = `"steps":[{"id":"a","type":"checkpoint"}]`

// prompting posts a bundle with a step for each prompt.
func prompting(prompts ...string) probe {
	steps := make([]string, len(prompts))
	for i, prompt := range prompts {
		steps[i] = fmt.Sprintf(`{"id":"s%d","type":"llm","prompt":%q}`, i, prompt)
	}
	return bundleOf("", `"steps":[`+strings.Join(steps, ",")+`]`)
}

func bundleLimits(cappedNode) []limit {
	withSchemas := func(values ...int) probe {
		tools := make([]string, len(values))
		for i, n := range values {
			tools[i] = fmt.Sprintf(`{"name":"t%d","args":{"examples":[%s]}}`, i, series(n-2, "1"))
		}
		return bundleOf(`"tools":[`+strings.Join(tools, ",")+`]`, oneStep)
	}
	return []limit{
		{name: "a bundle", most: 900 * kib, far: 1020 * kib, status: 413, says: "900 KiB", request: func(n int) probe {
			const tool = `"tools":[{"name":"a","description":"%s"}]`
			empty := bundleOf(fmt.Sprintf(tool, ""), oneStep).body.(harness.File)
			return bundleOf(fmt.Sprintf(tool, letters(n-len(empty.Content))), oneStep)
		}},
		{name: "steps", most: 200, far: 20_000, status: 422, says: "200 steps", request: func(n int) probe {
			return bundleOf("", `"steps":[`+series(n, `{"id":"s#","type":"checkpoint"}`)+`]`)
		}},
		{name: "tools", most: 200, far: 40_000, status: 422, says: "limit is 200", request: func(n int) probe {
			return bundleOf(`"tools":[`+series(n, `{"name":"t#"}`)+`]`, oneStep)
		}},
		{name: "handlers", most: 50, far: 40_000, status: 422, says: "at most 50", request: func(n int) probe {
			return bundleOf("", oneStep+`,"handlers":{`+series(n, `"h#":"1"`)+`}`)
		}},
		{name: "chunks", most: 20, far: 1 << 30, status: 422, says: "to 20", request: func(n int) probe {
			return bundleOf(`"sources":[{"name":"a","document":"a"}]`, fmt.Sprintf(`"steps":[{"id":"a","type":"retrieval","source":"a","query":"a","limit":%d}]`, n))
		}},
		{name: "a schema's size", most: 64 * kib, far: 800 * kib, status: 422, says: "64 KiB", request: func(n int) probe {
			return bundleOf(`"tools":[{"name":"a","args":{"title":"`+letters(n-len(`{"title":""}`))+`"}}]`, oneStep)
		}},
		{name: "a schema's values", most: 2000, far: 30_000, status: 422, says: "2000 values", request: func(n int) probe { return withSchemas(n) }},
		{name: "all schemas' values", most: 20_000, far: 300_000, status: 422, says: "20000 values", request: func(n int) probe { return withSchemas(shares(n, 1900)...) }},
	}
}

func expressionLimits(cappedNode) []limit {
	literal := func(size int, start string) string { return "{{'" + start + letters(size-len(start)-len("''")) + "'}}" }
	return []limit{
		{name: "a prompt", most: 256 * kib, far: 800 * kib, status: 422, says: "256 KiB", request: func(n int) probe { return prompting(letters(n)) }},
		{name: "an expression", most: 4 * kib, far: 250 * kib, status: 422, says: "4 KiB", request: func(n int) probe { return prompting(literal(n, "")) }},
		{name: "an expression's nesting", most: 32, far: 2000, status: 422, says: "32", request: func(n int) probe { return prompting("{{" + nestedLists(n) + "}}") }},
		{name: "a text's expressions", most: 256, far: 50_000, status: 422, says: "256 expressions", request: func(n int) probe {
			return prompting(strings.Repeat("{{1}}", n))
		}},
		{name: "all expressions", most: 256 * kib, far: 750 * kib, status: 422, says: "256 KiB in all", request: func(n int) probe {
			var prompts []string
			for i, size := range shares(n, 4000) {
				prompts = append(prompts, literal(size, strconv.Itoa(i)))
			}
			return prompting(prompts...)
		}},
		{name: "patterns", most: 256, far: 20_000, status: 422, says: "256 times", request: func(n int) probe {
			var prompts []string
			for i, count := range shares(n, 150) {
				prompts = append(prompts, "{{["+series(count, fmt.Sprintf("''.matches('%d-#')", i))+"]}}")
			}
			return prompting(prompts...)
		}},
		{name: "handlers' depth", most: 16, far: 50, status: 422, says: "16 deep", request: func(n int) probe {
			handlers := `"h1":"1"`
			for i := 1; i < n; i++ {
				handlers += fmt.Sprintf(`,"h%d":"handlers.h%d"`, i+1, i)
			}
			return bundleOf("", oneStep+`,"handlers":{`+handlers+`}`)
		}},
	}
}

func suiteLimits(n cappedNode) []limit {
	path := buildtest.NewRelease(n.Actor, harness.RawJSON("{"+buildtest.SmallBundle+"}")).Path + "/evals"
	upload := func(file harness.File) probe { return probe{method: http.MethodPut, path: path, body: file} }
	cases := func(list string) probe { return upload(harness.RawJSON("[" + list + "]")) }
	asserting := func(kind, value string) probe {
		return cases(`{"assert":[{"type":"` + kind + `","value":` + value + `}]}`)
	}
	csv := func(text string) probe { return upload(harness.File{Type: "text/csv", Content: text}) }
	return []limit{
		{name: "cases", most: 1000, far: 300_000, status: 422, says: "1000 cases", request: func(n int) probe { return cases(series(n, "{}")) }},
		{name: "a CSV's cases", most: 1000, far: 500_000, status: 422, says: "1000 cases", request: func(n int) probe {
			return csv("__expected\n" + strings.Repeat("a\n", n))
		}},
		{name: "a CSV's columns", most: 500, far: 100_000, status: 422, says: "at most 500", request: func(n int) probe {
			return csv("__expected," + series(n-1, "c#") + "\n" + series(n, "a"))
		}},
		{name: "repeats", most: 20, far: 1 << 30, status: 422, says: "to 20", request: func(n int) probe { return cases(fmt.Sprintf(`{"metadata":{"repeat":%d}}`, n)) }},
		{name: "attempts", most: 2000, far: 20_000, status: 422, says: "keep to 2000", request: func(n int) probe {
			var list []string
			for _, repeat := range shares(n, 20) {
				list = append(list, fmt.Sprintf(`{"metadata":{"repeat":%d}}`, repeat))
			}
			return cases(strings.Join(list, ","))
		}},
		{name: "assertions", most: 100, far: 20_000, status: 422, says: "at most 100", request: func(n int) probe {
			return cases(`{"assert":[` + series(n, `{"type":"is-json"}`) + `]}`)
		}},
		{name: "an assertion's text", most: 64 * kib, far: 800 * kib, status: 422, says: "64 KiB", request: func(n int) probe { return asserting("equals", `"`+letters(n)+`"`) }},
		{name: "an assertion's list", most: 1000, far: 50_000, status: 422, says: "1000 texts", request: func(n int) probe {
			return asserting("contains-any", "["+series(n, `"a"`)+"]")
		}},
		{name: "a pattern", most: 2000, far: 60_000, status: 422, says: "to 2000", request: func(n int) probe { return asserting("regex", `"`+letters(n)+`"`) }},
		{name: "an edited text", most: 5000, far: 60_000, status: 422, says: "to 5000", request: func(n int) probe { return asserting("levenshtein", `"`+letters(n)+`"`) }},
		{name: "placeholders, for 64 KiB each", most: 64, far: 1000, status: 422, says: "4 MiB of vars", request: func(n int) probe {
			return cases(`{"vars":{"a":"` + letters(64*kib-len(`""`)) + `"},"assert":[{"type":"contains-any","value":[` + series(n, `"{{a}}"`) + `]}]}`)
		}},
		{name: "$ref, in doublings of a KiB", most: 10, far: 45, status: 422, says: "2 MiB through $ref", unreachable: true, request: func(n int) probe {
			file := `{"r0":"` + letters(kib+1) + `"`
			for i := range n {
				file += fmt.Sprintf(`,"r%d":[{"$ref":"#/r%d"},{"$ref":"#/r%[2]d"}]`, i+1, i)
			}
			return upload(harness.RawJSON(file + fmt.Sprintf(`,"tests":[{"vars":{"a":{"$ref":"#/r%d"}}}]}`, n)))
		}},
	}
}

func mcpLimits(n cappedNode) []limit {
	l := doctest.NewLease(n.Actor)
	bot := n.Post("/bots", cast.BotProfile("private")).ID()
	n.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": l.Rent})
	agent := &harness.Client{T: n.T, URL: n.URL, Token: n.Post("/bots/"+bot+"/tokens", nil).Str("token")}
	send := func(message string) probe {
		return probe{method: http.MethodPost, path: "//mcp", body: harness.RawJSON(message), by: agent, headers: []string{"Accept", "application/json, text/event-stream"}}
	}
	propose := func(change string) probe {
		return send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"file_proposal","arguments":{"anchor_id":"` + l.Rent + `","change":` + change + `}}}`)
	}
	return []limit{
		{name: "an MCP message", most: 4 * mib, far: 20 * mib, status: 413, says: "4 MiB", request: func(n int) probe {
			const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
			return send(ping + strings.Repeat(" ", n-len(ping)))
		}},
		{name: "a tool's arguments' nesting", most: 100, far: 900, status: 200, says: "100 levels", request: func(n int) probe {
			const around = 3
			return propose(`{"op":"edit_fields","folio_id":"` + l.Figures + `","fields":{"a":` + nestedLists(n-around) + `}}`)
		}},
		{name: "a proposal's text", most: 256 * kib, far: 3 * mib, status: 200, says: "256 KiB", request: func(n int) probe {
			return propose(harness.JSON{Value: doctest.TextEdit(l.Due, letters(n))}.String())
		}},
	}
}

func jobLimits(n cappedNode) []limit {
	// One host only takes the jobs, so that the other is given no lane but the one that is wanted.
	idle, host := jobtest.NewHost(n.Actor, "command", jobtest.FullSupport), jobtest.NewHost(n.Actor, "command", jobtest.FullSupport)
	job := func(lanes string) probe {
		return posting("/jobs?host_id="+idle.ID, harness.RawJSON(`{"objective":"A","lanes":[`+lanes+`]}`))
	}
	lane := func(more harness.Obj) probe { return posting("/jobs?host_id="+idle.ID, jobtest.OneLane(more)) }
	const numbered = `{"task_id":"t#","specialist":"s","prompt":"A"}`
	receipt := func(text string) probe {
		n.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil))
		return probe{method: http.MethodPost, path: jobtest.LeasePath(host.Claim(), "receipt"), body: harness.Markdown(text), by: host.Client}
	}
	return []limit{
		{name: "lanes", most: 100, far: 20_000, status: 422, says: "at most 100", request: func(n int) probe { return job(series(n, numbered)) }},
		{name: "dependencies", most: 32, far: 100_000, status: 422, says: "at most 32", request: func(n int) probe {
			return job(series(33, numbered) + `,{"task_id":"last","specialist":"s","prompt":"A","depends_on":[` + series(n, `"t#"`) + `]}`)
		}},
		{name: "a lane's prompt", most: 64 * kib, far: 1000 * kib, status: 422, says: "64 KiB", request: func(n int) probe { return lane(harness.Obj{"prompt": letters(n)}) }},
		{name: "a job's prompts", most: 512 * kib, far: 1000 * kib, status: 422, says: "512 KiB", request: func(n int) probe {
			var lanes []string
			for i, size := range shares(n, 64*kib) {
				lanes = append(lanes, fmt.Sprintf(`{"task_id":"t%d","specialist":"s","prompt":"%s"}`, i, letters(size)))
			}
			return job(strings.Join(lanes, ","))
		}},
		{name: "a lane's name", most: 64, far: 1000 * kib, status: 422, says: "at most 64", request: func(n int) probe { return lane(harness.Obj{"task_id": letters(n)}) }},
		{name: "a timeout", most: 86_400, far: 1 << 30, status: 422, says: "86400", request: func(n int) probe { return lane(harness.Obj{"timeout_seconds": n}) }},
		{name: "rework", most: 5, far: 1 << 30, status: 422, says: "to 5", request: func(rounds int) probe {
			return lane(harness.Obj{"review": harness.Obj{"person_id": n.Get("/me").ID(), "max_rework": rounds}})
		}},
		{name: "a receipt", most: 128 * kib, far: mib, status: 422, says: "128 KiB", records: "report.refused", request: func(n int) probe {
			text := jobtest.ReceiptText("only", "cheap", "ok", "Done.")
			return receipt(text + letters(n-len(text)))
		}},
		{name: "a summary", most: 600, far: 100_000, status: 422, says: "is 600", records: "report.refused", request: func(n int) probe {
			return receipt(jobtest.ReceiptText("only", "cheap", "ok", letters(n)))
		}},
	}
}
