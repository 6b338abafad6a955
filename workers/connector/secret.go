package connector

import (
	"fmt"
	"os"
	"strings"
)

const (
	secretPrefix  = "DOCKET_SECRET_"
	maxErrorRunes = 2000
)

// secret reads a variable that the operator has set aside for connectors, and remembers to keep it out of errors.
func (s *session) secret(name string) (string, error) {
	if !strings.HasPrefix(name, secretPrefix) {
		return "", fmt.Errorf("a secret must be the name of a %s* variable", secretPrefix)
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
	return redacted{fmt.Sprintf("%.*s", maxErrorRunes, clean(text)), err}
}

type redacted struct {
	text  string
	cause error
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }
