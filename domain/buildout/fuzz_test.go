package buildout

import (
	"testing"

	dt "docket/domain/domaintest"
)

func FuzzABundleIsRefusedOrKeepsItsDigestInTheLog(f *testing.F) {
	templates, _ := Templates()
	for _, template := range templates {
		f.Add([]byte(template.YAML))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		bundle, err := ParseYAML(file)
		var created VersionCreated
		if err == nil {
			created, err = newVersion(dt.Builder, 1, bundle)
		}
		if dt.Refusal(err) == dt.NotAFault {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		stored, _ := dt.Fold[Buildout](t, Buildouts, dt.Events{created}).Version(1)
		if digest, err := validate(stored.Bundle); err != nil || digest != created.Digest {
			t.Fatalf("it was %s, and from the log it is %s: %v", created.Digest, digest, err)
		}
	})
}
