package model_test

import (
	"regexp"
	"strings"
	"testing"

	"docket/domain/run"
	"docket/workers/model"
)

func TestAliasesAreReadableWhereTheyCanBe(t *testing.T) {
	for name, alias := range map[string]string{"save_bot": "save_bot", "crm.find_contact": "crm__find_contact", "a.b.c-d": "a__b__c-d"} {
		same(t, model.Alias(name), alias)
		same(t, model.Request{}.RealName(alias), name)
	}
	for _, unknown := range []string{"made_up", "crm.find", "a___0123", ""} {
		same(t, model.Request{}.RealName(unknown), unknown)
	}
}

func TestAliasesNeverCollide(t *testing.T) {
	long := strings.Repeat("x", 64)
	names := []string{"", long, long + "a", long + "b", model.Alias("a__b"), "a__b"}
	for i := 0; len(names) < 5000; i++ {
		if i == 0 || len(names[i]) < 10 && names[i] != "a__b" {
			names = append(names, names[i]+"c", names[i]+".", names[i]+"_", names[i]+"é")
		}
	}
	accepted := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	owners := map[string]string{}
	for _, name := range names {
		alias := model.Alias(name)
		if other, taken := owners[alias]; taken || !accepted.MatchString(alias) {
			t.Fatalf("%q has the alias %q, which is refused or belongs to %q", name, alias, other)
		}
		owners[alias] = name
		same(t, model.Request{Tools: tools(name)}.RealName(alias), name)
		same(t, model.Request{Messages: []run.Message{{Calls: []run.Call{{Tool: name}}}}}.RealName(alias), name)
	}
}
