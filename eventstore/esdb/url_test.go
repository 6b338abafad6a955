package esdb_test

import (
	"bytes"
	"log"
	"os"
	"strings"
	"testing"

	"docket/eventstore/esdb"
	"docket/tests/esdbtest"
)

func TestAFailureToOpenSaysWhyAndKeepsThePassword(t *testing.T) {
	var printed bytes.Buffer
	log.SetOutput(&printed)
	defer log.SetOutput(os.Stderr)

	secure, stopped := esdbtest.New(t, esdbtest.Options{Secure: true}), esdbtest.New(t, esdbtest.Options{Secure: true})
	stopped.Stop()
	at := "@" + secure.Address()
	for url, want := range map[string]string{
		"esdb://admin:sesame" + at + "?tls=false":                 "only sent over TLS",
		"esdb://admin" + at:                                       "no password",
		"esdb://admin:sesame%" + at:                               "percent-encode",
		"esdb://127.0.0.1:1/sesame" + at:                          "percent-encode",
		"esdb://127.0.0.1:1#sesame" + at:                          "percent-encode",
		"esdb://admin:sesame" + at + "?tls=perhaps":               "malformed",
		"esdb://admin:sesame" + at + "?tlsCaFile=missing.crt":     "missing.crt",
		"esdb://admin:sesame" + at:                                "certificate",
		secure.URL() + "&nodePreference=follower":                 "as leader",
		secure.URL() + "&userCertFile=user.crt":                   "together",
		secure.URL() + "&tsl=false":                               "a setting other than",
		secure.URL() + "&namespace=docket.staging":                "letters, digits and underscores",
		secure.URLAs(esdbtest.Admin + ":wrong-sesame"):            "did not accept the user and password",
		secure.URLAs(esdbtest.Ordinary + ":" + esdbtest.Password): "may read $all",
		stopped.URL(): "refused",
		esdbtest.New(t, esdbtest.Options{Version: "21.10.8"}).URL(): "22.10 or later",
	} {
		_, err := esdb.Open(t.Context(), url, keysOf(t))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
	if printed.Len() > 0 {
		t.Errorf("the client printed %s", &printed)
	}
}
