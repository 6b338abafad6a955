package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"docket/domain/input"
	"docket/eventstore/esdb"
)

// settings are what a server is told. Their JSON names are the configuration file's keys.
type settings struct {
	Listen       string   `json:"listen"`
	Data         string   `json:"data"`
	DB           string   `json:"db"`
	Log          string   `json:"log"`
	Package      string   `json:"package"`
	AllowOrigins []string `json:"allow_origins"`
	RateLimit    int      `json:"rate_limit"`
	LogLevel     string   `json:"log_level"`
	AuditKey     string   `json:"audit_key"`
	SecretsKey   string   `json:"secrets_key"`

	AllowHosts []string `json:"allow_hosts"`
	agents
	front

	config string
}

func (s *settings) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.Listen, "listen", "127.0.0.1:8470", "address to listen on")
	flags.StringVar(&s.Data, "data", "data", "folder for the SQLite files and admin.token")
	flags.StringVar(&s.DB, "db", "", "postgres:// URL, to use PostgreSQL instead of SQLite")
	flags.StringVar(&s.Log, "log", "", "kurrentdb:// or esdb:// URL, to keep the log in KurrentDB or EventStoreDB; --db then holds the read models")
	flags.StringVar(&s.Package, "package", "", "folder with your own agents.yaml and skills/")
	flags.StringSliceVar(&s.AllowOrigins, "allow-origin", nil, "another origin whose pages may open the live feed and call /mcp")
	flags.StringSliceVar(&s.AllowHosts, "allow-host", nil, "a private or loopback HOST:PORT that endpoints and connectors may use")
	flags.IntVar(&s.RateLimit, "rate-limit", 1000, "requests a second for each token; 0 turns the limit off")
	flags.StringVar(&s.LogLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&s.AuditKey, "audit-key", "", "file of the key that signs checkpoints (default DATA/audit.key, made if absent)")
	flags.StringVar(&s.SecretsKey, "secrets-key", "", "file of the key that encrypts stored secrets (default DATA/secrets.key, made if absent)")
	flags.StringVar(&s.PublicURL, "public-url", "", "the address at which people reach the server, if a proxy or a name stands before it")
	flags.StringVar(&s.TLSCert, "tls-cert", "", "PEM file of the certificate chain, to serve HTTPS")
	flags.StringVar(&s.TLSKey, "tls-key", "", "PEM file of its private key")
	flags.StringVar(&s.config, "config", "", "YAML file of settings")
}

// declareStorage is declare for a command that serves nothing. The other flags are hidden, and not left out,
// so that one file or environment does for every command.
func (s *settings) declareStorage(flags *pflag.FlagSet) {
	s.declare(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		f.Hidden = !slices.Contains([]string{"data", "db", "log", "log-level", "config"}, f.Name)
	})
}

// resolve completes a command's flags from DOCKET_* variables, and those from the configuration file.
func (s *settings) resolve(cmd *cobra.Command, _ []string) (err error) {
	flags := cmd.Flags()
	flags.VisitAll(func(f *pflag.Flag) {
		name := "DOCKET_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed {
			if invalid := flags.Set(f.Name, value); invalid != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, invalid))
			}
		}
	})
	if err == nil && s.config != "" {
		if err = s.readFile(flags); err != nil {
			err = fmt.Errorf("%s: %w", s.config, err)
		}
	}
	switch err = cmp.Or(err, s.check()); {
	case err != nil:
		return err
	case s.RateLimit < 0:
		return errors.New("--rate-limit must be 0 or more")
	case s.DB != "" && !strings.HasPrefix(s.DB, "postgres://") && !strings.HasPrefix(s.DB, "postgresql://"):
		return errors.New("--db must be a postgres:// URL; leave it out to use SQLite")
	case s.Log != "" && !esdb.IsURL(s.Log):
		return errors.New("--log must be an esdb://, esdb+discover://, kurrentdb:// or kurrentdb+discover:// URL; for how much is logged, see --log-level")
	case s.Log != "" && s.DB == "":
		return errors.New("--log needs --db postgres://... as well, for the read models")
	}
	var level slog.Level
	if level.UnmarshalText([]byte(s.LogLevel)) != nil {
		return errors.New("--log-level must be debug, info, warn or error")
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
	return nil
}

func (s *settings) readFile(flags *pflag.FlagSet) error {
	data, err := os.ReadFile(s.config)
	if err != nil {
		return err
	}
	file := settings{RateLimit: s.RateLimit}
	if err := input.YAMLFile(data, &file); err != nil {
		return err
	}
	s.agents, s.OIDC = file.agents, file.OIDC
	beside := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(filepath.Dir(s.config), path)
	}
	for name, value := range map[string]string{
		"listen": file.Listen, "data": beside(file.Data), "db": file.DB, "log": file.Log, "package": beside(file.Package), "log-level": file.LogLevel,
		"allow-origin": strings.Join(file.AllowOrigins, ","), "rate-limit": strconv.Itoa(file.RateLimit),
		"audit-key": beside(file.AuditKey), "secrets-key": beside(file.SecretsKey), "allow-host": strings.Join(file.AllowHosts, ","),
		"public-url": file.PublicURL, "tls-cert": beside(file.TLSCert), "tls-key": beside(file.TLSKey),
	} {
		if value != "" && !flags.Changed(name) {
			err = errors.Join(err, flags.Set(name, value))
		}
	}
	return err
}
