// Package file holds the rules of the one store for files. A file belongs to one resource, and is kept in the log as a
// stream of chunks, which its owner's events name by digest.
package file

import (
	"crypto/sha256"
	"fmt"
)

// A Digest identifies a file's content, as sha256: and 64 hexadecimal digits.
type Digest string

// A Ref is how an event names a file.
type Ref struct {
	Digest Digest `json:"digest" example:"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"`
	Size   int64  `json:"size" doc:"In bytes."`
}

// RefTo returns the reference to some content.
func RefTo(content []byte) Ref {
	return Ref{Digest: Digest(fmt.Sprintf("sha256:%x", sha256.Sum256(content))), Size: int64(len(content))}
}
