package sandbox

import (
	"bytes"
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/platform/secretfile"
	"docket/platform/wait"
)

const maxSignIn = 1 << 20

// renewable are the members that change when Claude Code, Codex or OpenCode renews a token.
var renewable = []string{
	"accessToken", "refreshToken", "expiresAt", "refreshTokenExpiresAt",
	"access_token", "refresh_token", "id_token", "last_refresh",
	"access", "refresh", "expires",
}

// A signIn is a lane's copy of a file of credentials. A renewal spends the old token, so every copy must soon get the
// new one. Nothing else comes back from a lane, since an entry in such a file can name settings to fetch and obey.
type signIn struct {
	user, lane string
	agreed     []byte // what both held last
}

// keepSignedIn passes renewals to and from the lane until the function that it returns removes the home.
func (h *home) keepSignedIn() (release func()) {
	ctx, stop := context.WithCancel(context.Background())
	var keeper sync.WaitGroup
	keeper.Go(func() {
		for running := len(h.signIns) > 0; running; {
			running = wait.Sleep(ctx, time.Second/2)
			for _, s := range h.signIns {
				_ = s.sync(h) // a file may be half written, and is tried again
			}
		}
	})
	return func() {
		stop()
		keeper.Wait()
		h.remove()
	}
}

// sync prefers the user's file if both have changed.
func (s *signIn) sync(h *home) error {
	users, _ := os.ReadFile(s.user)
	if !jsontext.Value(users).IsValid() {
		return nil
	}
	if !bytes.Equal(users, s.agreed) {
		s.agreed = users
		return h.write(s.lane, users)
	}
	// The lane may have put a pipe there.
	file, err := h.root.OpenFile(s.lane, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return err
	}
	lanes, err := io.ReadAll(io.LimitReader(file, maxSignIn))
	if err != nil {
		return err
	}
	renewed, changed := renew(users, lanes)
	if !changed {
		return nil
	}
	if err := secretfile.Replace(s.user, string(renewed)); err != nil {
		return err
	}
	s.agreed = renewed
	return nil
}

// renew returns an object with those of its tokens replaced that another has anew.
func renew(old, latest jsontext.Value) (renewed jsontext.Value, changed bool) {
	var members, offered map[string]jsontext.Value
	if json.Unmarshal(old, &members) != nil || json.Unmarshal(latest, &offered) != nil {
		return old, false
	}
	for name, value := range members {
		next, differs := offered[name], false
		if kind := value.Kind(); kind == '{' {
			next, differs = renew(value, next)
		} else if slices.Contains(renewable, name) && next.Kind() == kind && kind != '[' {
			differs = !bytes.Equal(value, next) && string(next) != `""` && string(next) != "0" // a lane that lost a race signs nobody out
		}
		if differs {
			members[name], changed = next, true
		}
	}
	renewed, err := json.Marshal(members, json.Deterministic(true))
	return renewed, changed && err == nil
}
