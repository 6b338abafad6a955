package seal

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// origin names both the log, in a checkpoint's first line, and the key.
const origin = "docket"

// NewKey returns the text of a key file: the private key, and on the next line its public key.
func NewKey() (string, error) {
	private, public, err := note.GenerateKey(rand.Reader, origin)
	return private + "\n" + public + "\n", err
}

// A Key signs checkpoints.
type Key struct {
	signer note.Signer
	Public PublicKey
}

// ParseKey reads a key file.
func ParseKey(file string) (k Key, err error) {
	lines := strings.Fields(file)
	if len(lines) != 2 {
		return k, errors.New("a key file has two lines: the private key and the public key")
	}
	if k.signer, err = note.NewSigner(lines[0]); err != nil {
		return k, fmt.Errorf("the private key: %w", err)
	}
	if k.Public, err = ParsePublicKey(lines[1]); err == nil && k.Public.verifier.KeyHash() != k.signer.KeyHash() {
		err = errors.New("the public key is not the private key's")
	}
	return k, err
}

// A Checkpoint is a signed note of the tree's size and root hash.
type Checkpoint string

func (k Key) sign(tree tlog.Tree) (Checkpoint, error) {
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", origin, tree.N, tree.Hash)}, k.signer)
	return Checkpoint(signed), err
}

// Claim returns the tree that the checkpoint speaks of, whoever signed it.
func (c Checkpoint) Claim() (tree tlog.Tree, err error) {
	lines := strings.SplitN(string(c), "\n", 4)
	if len(lines) == 4 && lines[0] == origin {
		if tree.N, err = strconv.ParseInt(lines[1], 10, 64); err == nil && tree.N > 0 {
			if tree.Hash, err = tlog.ParseHash(lines[2]); err == nil {
				return tree, nil
			}
		}
	}
	return tree, errors.New("it is not a Docket checkpoint")
}

// A PublicKey checks what a Key signed.
type PublicKey struct {
	text     string
	verifier note.Verifier
}

// ParsePublicKey reads a public key.
func ParsePublicKey(text string) (PublicKey, error) {
	text = strings.TrimSpace(text)
	verifier, err := note.NewVerifier(text)
	if err != nil {
		return PublicKey{}, errors.New("it is not a public key; docket audit key prints one")
	}
	return PublicKey{text, verifier}, nil
}

func (k PublicKey) String() string { return k.text }

// Open returns a checkpoint's tree, if this key signed it.
func (k PublicKey) Open(c Checkpoint) (tlog.Tree, error) {
	var tidy strings.Builder // a checkpoint is kept in notes and mail, which add space
	for line := range strings.Lines(strings.TrimSpace(string(c))) {
		tidy.WriteString(strings.TrimSpace(line) + "\n")
	}
	c = Checkpoint(tidy.String())
	tree, err := c.Claim()
	if err != nil {
		return tree, err
	}
	if _, err := note.Open([]byte(c), note.VerifierList(k.verifier)); err != nil {
		return tree, errors.New("it was altered, or signed with another key")
	}
	return tree, nil
}

// attestation is what is signed for each event of an export. It can never be read as a checkpoint.
func attestation(number int64, leaf tlog.Hash) []byte {
	return fmt.Appendf(nil, "docket event\n%d\n%s\n", number, leaf)
}
