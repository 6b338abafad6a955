package model

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxAlias = 64
	dot      = "__"
	// hashMark is in every hashed alias and in no other, so the two kinds cannot collide.
	hashMark = "___"
)

var refused = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// Alias is a tool's name as model APIs accept it: crm.find_contact is crm__find_contact.
// A name that could not be read back from that form gets a hash.
func Alias(name string) string {
	alias := strings.ReplaceAll(name, ".", dot)
	if readable(alias) && strings.ReplaceAll(alias, dot, ".") == name {
		return alias
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("%s%x", hashMark, sum[:6])
	alias = refused.ReplaceAllString(alias, "_")
	return alias[:min(len(alias), maxAlias-len(suffix))] + suffix
}

func readable(alias string) bool {
	return alias != "" && len(alias) <= maxAlias && !refused.MatchString(alias) && !strings.Contains(alias, hashMark)
}

// RealName undoes Alias. It also names tools that were not offered, so that a refusal records what the model was after.
// A name that is no alias is returned as it is.
func (r Request) RealName(alias string) string {
	if readable(alias) {
		return strings.ReplaceAll(alias, dot, ".")
	}
	for _, offered := range r.Tools {
		if Alias(offered.Name) == alias {
			return offered.Name
		}
	}
	for _, message := range r.Messages {
		for _, call := range message.Calls {
			if Alias(call.Tool) == alias {
				return call.Tool
			}
		}
	}
	return alias
}
