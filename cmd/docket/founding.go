package main

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"docket/commands"
	"docket/domain/access"
	"docket/platform/secretfile"
)

// minTokenLength is below what an operator's own token draws a warning.
const minTokenLength = 24

// found sees to it that the deployment has an admin, and that the operator has that admin's token.
// It returns the file that the token is in, if this node knows of one.
func found(ctx context.Context, svc *commands.Service, dataDir string) (string, error) {
	if chosen := strings.TrimSpace(os.Getenv("DOCKET_ADMIN_TOKEN")); chosen != "" {
		svc.OperatorToken = chosen
		if len(chosen) < minTokenLength {
			slog.WarnContext(ctx, "DOCKET_ADMIN_TOKEN is short enough to guess; use at least 24 random characters")
		}
		founding, err := svc.Found(ctx, access.HashToken(chosen))
		if err != nil {
			return "", err
		}
		return "", svc.EnsureAdminToken(ctx, founding.Admin, access.HashToken(chosen))
	}

	founded, err := svc.Founded(ctx)
	if err != nil {
		return "", err
	}
	// The file comes before the log, so that no crash can leave an admin whose token nobody has.
	path, created := filepath.Join(dataDir, "admin.token"), false
	if !founded {
		if created, err = secretfile.Create(path, commands.NewToken()+"\n"); err != nil {
			return "", err
		}
	}
	secret, err := os.ReadFile(path)
	if err != nil && (!founded || !errors.Is(err, fs.ErrNotExist)) {
		return "", err
	}
	token := strings.TrimSpace(string(secret))
	if !founded && len(token) < minTokenLength {
		return "", errors.New(path + " does not hold a token: delete it, and a new one is made")
	}
	founding, err := svc.Found(ctx, access.HashToken(token))
	switch {
	case err != nil:
		return "", err
	case svc.Backup.Restore != "":
		return tokenAfterRestore(ctx, svc, founding.Admin, path, token)
	case founding.TokenHash == access.HashToken(token):
		return path, nil
	case created: // another node came first, and has the token
		return "", os.Remove(path)
	}
	return "", nil
}

// tokenAfterRestore gives the operator a new token, once, as the one in the file may have been revoked since the backup.
func tokenAfterRestore(ctx context.Context, svc *commands.Service, admin access.PersonID, path, token string) (string, error) {
	issued, err := svc.TokenAfterRestore(ctx)
	if err == nil && issued == "" {
		token = commands.NewToken()
		if err = secretfile.Replace(path, token+"\n"); err == nil {
			err = svc.IssueTokenAfterRestore(ctx, admin, access.HashToken(token))
		}
		if err == nil {
			issued, err = svc.TokenAfterRestore(ctx)
		}
	}
	if err != nil || issued != access.HashToken(token) { // then another node has it
		return "", err
	}
	return path, nil
}
