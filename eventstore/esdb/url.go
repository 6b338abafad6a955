package esdb

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
)

const (
	defaultNamespace = "docket"
	// discoverySeconds is how long one node may take to answer while the leader is sought.
	discoverySeconds = 3
)

// A namespace has no dot, so that no deployment's prefix can begin another's.
var namespaceShape = regexp.MustCompile(`^[A-Za-z0-9_]{1,64}$`)

// clientSettings are those of the client's that Docket leaves to the operator.
var clientSettings = []string{
	"tls", "tlsVerifyCert", "tlsCaFile", "userCertFile", "userKeyFile", "keepAliveInterval", "keepAliveTimeout", "nodePreference",
}

var errMalformed = errors.New("is malformed: write esdb://user:password@host:2113?setting=value, and percent-encode the password")

// clientSchemes gives the client's name for each scheme. EventStoreDB is called KurrentDB from version 25 on.
var clientSchemes = map[string]string{
	"esdb": "esdb", "esdb+discover": "esdb+discover",
	"kurrentdb": "esdb", "kurrentdb+discover": "esdb+discover",
}

// IsURL reports whether a URL has one of EventStoreDB's or KurrentDB's schemes.
func IsURL(s string) bool {
	scheme, _, found := strings.Cut(s, "://")
	return found && clientSchemes[scheme] != ""
}

// parseURL words its own errors, to follow "the URL", because the client's quote the password.
func parseURL(raw string) (config *client.Configuration, namespace string, err error) {
	// An unescaped password would be taken for a host's name, and be printed as one.
	scheme, rest, _ := strings.Cut(raw, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") {
		return nil, "", errMalformed
	}
	address, query, _ := strings.Cut(clientSchemes[scheme]+"://"+rest, "?")
	settings, err := url.ParseQuery(query)
	if err != nil {
		return nil, "", errMalformed
	}
	namespace = defaultNamespace
	if settings.Has("namespace") {
		namespace = settings.Get("namespace")
		settings.Del("namespace")
	}
	if !namespaceShape.MatchString(namespace) {
		return nil, "", errors.New("needs a namespace of 1 to 64 letters, digits and underscores")
	}
	for name := range settings {
		if !slices.ContainsFunc(clientSettings, func(known string) bool { return strings.EqualFold(known, name) }) {
			return nil, "", fmt.Errorf("has a setting other than namespace, %s", strings.Join(clientSettings, ", "))
		}
	}

	config, err = client.ParseConnectionString(address + "?" + settings.Encode())
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, "", fmt.Errorf("names a tlsCaFile that cannot be read: %w", unreadable)
	} else if err != nil {
		return nil, "", errMalformed
	}
	if err := checkSettings(config); err != nil {
		return nil, "", err
	}
	// Docket does its own retrying.
	config.MaxDiscoverAttempts, config.DiscoveryInterval, config.GossipTimeout = 1, 0, discoverySeconds
	return config, namespace, nil
}

// checkSettings refuses what the client would silently ignore, and what would break Docket's promises.
func checkSettings(config *client.Configuration) error {
	switch {
	case config.DisableTLS && (config.Username != "" || config.UserCertFile != ""):
		return errors.New("has credentials and tls=false, but credentials are only sent over TLS: remove one or the other")
	case config.Username != "" && config.Password == "":
		return errors.New("has a user but no password")
	case config.Validate() != nil:
		return errors.New("needs userCertFile and userKeyFile together")
	case config.NodePreference != client.NodePreferenceLeader:
		return errors.New("must leave nodePreference as leader: other nodes may lack an acknowledged event")
	}
	return nil
}
