package api

import "testing"

func TestEveryRouteThatIsServedIsDocumented(t *testing.T) {
	t.Parallel()
	s, documented := newServer(Config{}), map[string]bool{}
	for _, d := range s.declared {
		documented[d.method+" "+pathParameter.ReplaceAllString(d.fullPath(), ":$1")] = true
	}
	for _, r := range s.engine.Routes() {
		if !documented[r.Method+" "+r.Path] {
			t.Errorf("%s %s is served, but not declared with query, command, public or document", r.Method, r.Path)
		}
	}
}
