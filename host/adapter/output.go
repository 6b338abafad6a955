package adapter

import (
	"bytes"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// events reads JSON Lines. It passes over other lines, such as a launcher's notices.
func events[T any](stdout []byte) (all []T) {
	for line := range bytes.Lines(stdout) {
		var event T
		if json.Unmarshal(line, &event, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) == nil {
			all = append(all, event)
		}
	}
	return all
}

func said(message string) (string, error) {
	if strings.TrimSpace(message) == "" {
		return "", errors.New("the agent ended without a final message")
	}
	return message, nil
}
