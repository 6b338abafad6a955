package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"docket/transport/sso"
)

// front is how browsers and clients reach the server.
type front struct {
	PublicURL string        `json:"public_url"`
	TLSCert   string        `json:"tls_cert"`
	TLSKey    string        `json:"tls_key"`
	OIDC      *sso.Settings `json:"oidc"`
}

func (f *front) check() error {
	// It must be spelt as a browser spells an origin.
	f.PublicURL = strings.ToLower(strings.TrimSuffix(f.PublicURL, "/"))
	f.PublicURL = strings.TrimSuffix(f.PublicURL, map[bool]string{true: ":443", false: ":80"}[strings.HasPrefix(f.PublicURL, "https:")])
	if u, err := url.Parse(f.PublicURL); f.PublicURL != "" && (err != nil || u.Host == "" || f.PublicURL != "http://"+u.Host && f.PublicURL != "https://"+u.Host) {
		return errors.New("--public-url must look like https://docket.example.com, with no path")
	}
	if (f.TLSCert == "") != (f.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	if f.OIDC == nil {
		return nil
	}
	if f.OIDC.Issuer == "" || f.OIDC.ClientID == "" {
		return errors.New("oidc needs issuer and client_id")
	}
	return nil
}

// listen returns a listener, and its own address as a URL.
func (f *front) listen(ctx context.Context, address string) (net.Listener, string, error) {
	pair := keyPair{certFile: f.TLSCert, keyFile: f.TLSKey}
	if f.TLSCert != "" {
		if _, err := pair.current(nil); err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	} else if f.TLSCert == "" {
		return listener, "http://" + listener.Addr().String(), nil
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: pair.current}), "https://" + listener.Addr().String(), nil
}

// A keyPair is read again whenever its certificate's file changes, so a renewal needs no restart.
type keyPair struct {
	certFile, keyFile string

	mu       sync.Mutex
	loaded   *tls.Certificate
	modified time.Time
}

func (k *keyPair) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	file, err := os.Stat(k.certFile)
	if err == nil && !file.ModTime().Equal(k.modified) {
		var pair tls.Certificate
		if pair, err = tls.LoadX509KeyPair(k.certFile, k.keyFile); err == nil {
			k.loaded, k.modified = &pair, file.ModTime()
		}
	}
	if err != nil && k.loaded != nil { // a renewal may be half written
		slog.Warn("could not read the certificate again, and kept the last", "error", err)
		err = nil
	}
	return k.loaded, err
}

// behind has requests name the public address, whatever a proxy has made of their Host. Every check of a page's origin
// then holds. Without a public address no proxy has been declared, so X-Forwarded-For could only be the client's own word.
func (f *front) behind(next http.Handler) http.Handler {
	public, _ := url.Parse(f.PublicURL) // it has been checked
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.PublicURL == "" {
			r.Header.Del("X-Forwarded-For")
		} else if r.Header.Get("Origin") == f.PublicURL {
			r.Host = public.Host
		}
		next.ServeHTTP(w, r)
	})
}
