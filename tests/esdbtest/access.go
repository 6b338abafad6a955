package esdbtest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// The users of a secure server, and the password of both. Only Admin may read $all.
const (
	Admin    = "admin"
	Ordinary = "clerk"
	Password = "open-sesame"
)

// An identity is a self-signed certificate for loopback.
type identity struct {
	credentials credentials.TransportCredentials
	file        string
}

func newIdentity(t testing.TB) *identity {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "ca.crt")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return &identity{credentials.NewServerTLSFromCert(&tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}), file}
}

// URLAs returns a connection string for a secure server, given "user:password".
func (s *Server) URLAs(login string) string {
	return "esdb://" + login + "@" + s.Address() + "?tlsCaFile=" + url.QueryEscape(s.tls.file)
}

func (s *Server) authorize(ctx context.Context, readsAll bool) error {
	if !s.options.Secure {
		return nil
	}
	header := strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), "")
	login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(header, "Basic "))
	user, password, _ := strings.Cut(string(login), ":")
	switch {
	case header != "" && (password != Password || user != Admin && user != Ordinary):
		return status.Error(codes.Unauthenticated, "Unauthenticated")
	case header == "" || readsAll && user != Admin:
		return status.Error(codes.PermissionDenied, "Access Denied")
	}
	return nil
}
