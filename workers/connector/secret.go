package connector

import (
	"fmt"
	"os"
	"strings"

	"docket/domain/run"
	"docket/domain/tool"
)

const maxErrorRunes = 2000

// secret reads a variable that the operator has set aside for connectors, and remembers to keep it out of errors.
func (s *session) secret(name string) (string, error) {
	if !strings.HasPrefix(name, tool.SecretPrefix) {
		return "", fmt.Errorf("a secret must be the name of a %s* variable", tool.SecretPrefix)
	}
	value := os.Getenv(name)
	if value == "" {
		return "", fmt.Errorf("%s is not set", name)
	}
	s.secrets = append(s.secrets, value)
	return value, nil
}

// redact makes an error fit to record. It may quote the server, which may quote a secret.
func (s *session) redact(err error) error {
	text := err.Error()
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return redacted{fmt.Sprintf("%.*s", maxErrorRunes, run.Storable(text)), err}
}

type redacted struct {
	text  string
	cause error
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }
