package guard_test

import (
	"testing"

	"docket/workers/guard"
)

func TestAModelMayBeOnLoopbackAndNowhereElseThatIsPrivate(t *testing.T) {
	t.Parallel()
	strict, err := guard.New([]string{"10.0.0.5:443"})
	if err != nil {
		t.Fatal(err)
	}
	wider := strict.WithLoopback()
	for address, allowed := range map[string]bool{ // Check dials nothing
		"http://127.0.0.1:11434/v1": true, "http://[::1]:8080": true, "https://10.0.0.5": true, "https://example.com": true,
		"http://10.0.0.5": false, "http://0.0.0.0:1": false, "http://169.254.1.1": false, "http://[fe80::1]": false, "http://[::ffff:169.254.1.1]": false,
	} {
		if err := wider.Check(address); (err == nil) != allowed {
			t.Errorf("%s: got %v", address, err)
		}
	}
	if strict.Check("http://127.0.0.1:11434") == nil {
		t.Error("the guard that it was made from admits loopback too")
	}
}
