package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"docket/platform/secretfile"
)

const keySize = 32

// The ways in which a box does not open.
var (
	ErrWrongKey = errors.New("it was encrypted under another key")
	ErrAltered  = errors.New("it has been altered")
)

// A Key encrypts with AES-256-GCM.
type Key struct {
	// ID tells keys apart, and gives nothing of them away.
	ID     string
	cipher cipher.AEAD
}

// CreateKey writes a new key to a file, unless there is one already.
func CreateKey(path string) error {
	key := make([]byte, keySize)
	rand.Read(key)
	_, err := secretfile.Create(path, base64.StdEncoding.EncodeToString(key)+"\n")
	return err
}

// ReadKey reads a file that holds the Base64 of 32 random bytes.
func ReadKey(path string) (Key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Key{}, err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != keySize {
		return Key{}, fmt.Errorf("%s must hold the Base64 of %d random bytes", path, keySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return Key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	id := sha256.Sum256(append([]byte("docket secrets key\n"), key...))
	return Key{hex.EncodeToString(id[:8]), aead}, err
}

// A Box is one encrypted value.
type Box struct {
	KeyID  string
	Made   time.Time
	sealed string
}

// padding hides a value's length, to within this many bytes.
const padding = 256

// Seal encrypts a value, which holds no NUL. The box opens only under the same label.
func (k Key) Seal(value, label string) Box {
	padded := append([]byte(value), make([]byte, padding-len(value)%padding)...)
	return Box{k.ID, time.Now(), base64.StdEncoding.EncodeToString(k.cipher.Seal(nil, nil, padded, []byte(label)))}
}

// Open decrypts a box.
func (k Key) Open(b Box, label string) (string, error) {
	if b.KeyID != k.ID {
		return "", ErrWrongKey
	}
	sealed, err := base64.StdEncoding.DecodeString(b.sealed)
	if err != nil {
		return "", ErrAltered
	}
	padded, err := k.cipher.Open(nil, nil, sealed, []byte(label))
	if err != nil {
		return "", ErrAltered
	}
	return strings.TrimRight(string(padded), "\x00"), nil
}
