package secret_test

import (
	"encoding/base64"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
	"docket/domain/secret"
)

func TestAHostAdmitsOnlyWhatItNames(t *testing.T) {
	for host, destinations := range map[secret.Host]struct{ admitted, refused []secret.Destination }{
		"API.example.com": {
			[]secret.Destination{"https://api.example.com/v1", "http://api.example.com.:8080"},
			[]secret.Destination{"https://api.example.com.test", "https://eu.api.example.com", "https://api.example.com@other.test", "https://other.test/api.example.com", "program:api", ""},
		},
		"example.com:443":      {[]secret.Destination{"https://example.com"}, []secret.Destination{"http://example.com", "https://example.com:8443"}},
		"https://example.com/": {[]secret.Destination{"https://example.com:443/x"}, []secret.Destination{"http://example.com:443", "https://example.com:8443"}},
		"*.example.com":        {[]secret.Destination{"https://a.b.example.com"}, []secret.Destination{"https://example.com", "https://badexample.com", "http://[::1%25a.example.com]"}},
		"[::1]:3000":           {[]secret.Destination{"http://[0::1]:3000"}, []secret.Destination{"http://[::1]:3001"}},
		"program:crm":          {[]secret.Destination{secret.Program("crm")}, []secret.Destination{secret.Program("crm2"), "http://program", "http://crm"}},
	} {
		for _, to := range destinations.admitted {
			if !host.Admits(to) {
				t.Errorf("%s refuses %s", host, to)
			}
		}
		for _, to := range destinations.refused {
			if host.Admits(to) {
				t.Errorf("%s admits %s", host, to)
			}
		}
	}
}

func TestSettingAndRemoving(t *testing.T) {
	hosts := []secret.Host{"example.com", "https://*.example.com:8443", "127.0.0.1", "program:crm"}
	sets := func(name, value string, hosts ...secret.Host) func(*secret.Registry) (dt.Events, error) {
		return func(r *secret.Registry) (dt.Events, error) {
			return r.Set(dt.Admin, name, secret.Deposit{Value: value, Hosts: hosts}, "new")
		}
	}
	removes := func(r *secret.Registry) (dt.Events, error) { return r.Remove(dt.Admin, "crm") }
	examples := []dt.Example[secret.Registry]{
		{Name: "replacing", When: sets("crm", "v", hosts...), Then: dt.Events{secret.Set{Name: "crm", Hosts: hosts, Value: "new"}}},
		{Name: "nothing right", When: sets("a b", " "), Refused: "invalid name value hosts"},
		{Name: "a NUL", When: sets("crm", "a\x00", hosts...), Refused: "invalid value"},
		{Name: "too long", When: sets("crm", strings.Repeat("a", secret.MaxValue+1), hosts...), Refused: "invalid value"},
		{Name: "removing", When: removes, Then: dt.Events{secret.Removed{Name: "crm"}}},
		{Name: "removing twice", Given: dt.Events{secret.Removed{Name: "crm"}}, When: removes, Refused: "not_found"},
	}
	for _, host := range []secret.Host{"", "*", "*.com", "a.*.com", "example.com/v1", "ftp://example.com", "u:p@example.com", "example.com:0", "example.com?key=1", "program:a b"} {
		examples = append(examples, dt.Example[secret.Registry]{Name: "the host " + string(host), When: sets("crm", "v", host), Refused: "invalid hosts[0]"})
	}
	dt.Run(t, secret.Registries, dt.Events{secret.Set{Name: "crm", Hosts: hosts, Value: "old"}}, examples)
}

func TestValuesAreStruckHoweverTheyAreQuoted(t *testing.T) {
	const value = `p@ss/"word"&more`
	striker := secret.Striker{}.With(value, "Basic dXNlcjpwYXNz", "first-half", "half-second", "true")
	for text, want := range map[string]string{
		"a " + value + " b":             "a [secret] b",
		`{"k":"p@ss/\"word\"&more"}`:    `{"k":"[secret]"}`,
		`p@ss\/\"word\"&more`:           "[secret]",
		"?k=p%40ss%2F%22word%22%26more": "?k=[secret]",
		"got dXNlcjpwYXNz":              "got [secret]",
		"first-half-second":             "[secret]",
		"it is true":                    "it is true",
	} {
		if got := striker.Strike(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	for _, before := range []string{"", "u", "u:"} {
		if got := striker.Strike(base64.StdEncoding.EncodeToString([]byte(before + value + "!"))); len(got) > len("dTo[secret]AA==") {
			t.Errorf("after %q, its Base64 became %s", before, got)
		}
	}
}
