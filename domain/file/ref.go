// Package file holds the rules of the one store for files. A file belongs to one resource, whose events name it by
// its digest. It is kept in the log as a stream of chunks, and the resource's catalog says which stream that is.
package file

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"regexp"
)

// A Digest identifies a file's content, as sha256: and 64 hexadecimal digits.
type Digest string

var digestShape = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// Valid reports whether the digest is well formed.
func (d Digest) Valid() bool { return digestShape.MatchString(string(d)) }

// A Ref is how an event names a file.
type Ref struct {
	Digest Digest `json:"digest" example:"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"`
	Size   int64  `json:"size" doc:"In bytes."`
}

// RefTo returns the reference to some content.
func RefTo(content []byte) Ref {
	h := NewHasher()
	_, _ = h.Write(content) // it cannot fail
	return h.Ref()
}

// Measure returns the reference to all that a reader holds.
func Measure(content io.Reader) (Ref, error) {
	h := NewHasher()
	_, err := io.Copy(h, content)
	return h.Ref(), err
}

// A Hasher makes the reference to what is written to it.
type Hasher struct {
	hash hash.Hash
	size int64
}

// NewHasher returns one that has been given nothing.
func NewHasher() *Hasher { return &Hasher{hash: sha256.New()} }

func (h *Hasher) Write(data []byte) (int, error) {
	h.size += int64(len(data))
	return h.hash.Write(data)
}

// Ref returns the reference to what has been written so far.
func (h *Hasher) Ref() Ref {
	return Ref{Digest: Digest(fmt.Sprintf("sha256:%x", h.hash.Sum(nil))), Size: h.size}
}
