package access

import (
	"bytes"
	"regexp"

	"docket/domain/fault"
)

// TokenPrefix begins every token that Docket makes.
const TokenPrefix = "dkt_"

// StruckToken stands where a token was.
const StruckToken = "[Docket token removed]"

// ErrSecretInText keeps a token out of the log, where it would reach every reader, model and webhook, for good.
var ErrSecretInText = fault.New(fault.Invalid, "secret_in_text",
	"The text holds a live Docket token, so it was not stored. Take the token out and try again. Docket's tokens begin with "+TokenPrefix+".")

// tokenShape allows for the backslashes with which Markdown, and then JSON, escape an underscore.
var tokenShape = regexp.MustCompile(`dkt\\*_[A-Z2-7]{26}`)

// StrikeTokens replaces whatever has the shape of a token, in plain text or in JSON, if it is one to strike.
func StrikeTokens(text []byte, strike func(secret string) bool) []byte {
	if !bytes.Contains(text, []byte("dkt")) {
		return text
	}
	return tokenShape.ReplaceAllFunc(text, func(match []byte) []byte {
		if _, random, _ := bytes.Cut(match, []byte("_")); strike(TokenPrefix + string(random)) {
			return []byte(StruckToken)
		}
		return match
	})
}
