//go:build torture

package torture

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/tests/harness"
)

// A relay is the retry loop that docs/api.md asks of a client, as a proxy, so that every other test's helpers have it.
// It gives each command a key, sends it to any node until one answers, and remembers the answer.
type relay struct {
	*httptest.Server
	t                      *testing.T
	fleet                  *fleet
	keys, retries, repeats atomic.Int64
	// sending tells whoever is listening the URL of the node that a new command is about to be sent to.
	sending chan string
	// erasing is a token whose commands are erased, so that their answers cannot be held against the log.
	erasing string

	mu       sync.Mutex
	commands []*request // that have been answered
}

type request struct {
	method, path, token string
	body                harness.File
	// key is also the correlation id, so a command's events can be found without trusting how keys are kept.
	key string

	lastSent time.Time
	answer   harness.Reply
}

func (q *request) String() string {
	return fmt.Sprintf("%s %s (%s), answered %d %.300s", q.method, q.path, q.key, q.answer.Status, q.answer.Text)
}

func (q *request) acknowledged() bool { return q.answer.Status/100 == 2 }

func newRelay(t *testing.T, f *fleet) *relay {
	y := &relay{t: t, fleet: f, sending: make(chan string)}
	y.Server = httptest.NewServer(y)
	t.Cleanup(y.Close)
	return y
}

func (y *relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	q := &request{
		method: r.Method, path: strings.TrimPrefix(r.RequestURI, "/api/v1"), token: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "),
		body: harness.File{Type: r.Header.Get("Content-Type"), Content: string(body)},
	}
	// A claim whose answer is lost lapses, a rebuild is no event, and an upload is safe to repeat with no key.
	if q.method != http.MethodGet && !strings.Contains(q.path, "/claim") && !strings.HasSuffix(q.path, "/rebuild") && !strings.Contains(q.path, "/blobs/") {
		q.key = fmt.Sprint("command-", y.keys.Add(1))
	}
	if q.method == http.MethodGet {
		time.Sleep(rand.N(50 * time.Millisecond)) // or those who poll would take the whole machine
	}
	if err := y.send(q); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	if q.key != "" && q.token != y.erasing {
		y.mu.Lock()
		y.commands = append(y.commands, q)
		y.mu.Unlock()
	}
	w.Header().Set("Content-Type", q.answer.Header.Get("Content-Type"))
	w.WriteHeader(q.answer.Status)
	_, _ = io.WriteString(w, q.answer.Text)
}

// passing are the reasons for a 503 that go away by themselves.
var passing = []string{"unavailable", "busy", "projection_building", "projection_behind", "seal_behind"}

func (y *relay) send(q *request) (err error) {
	var headers []string
	if q.key != "" {
		headers = []string{"Idempotency-Key", q.key, "X-Correlation-Id", q.key}
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && !y.t.Failed(); time.Sleep(25 * time.Millisecond) {
		node := y.fleet.client(q.token)
		if node == nil {
			continue
		}
		if q.key != "" && q.lastSent.IsZero() {
			select {
			case y.sending <- node.URL:
			default:
			}
		}
		q.lastSent = time.Now()
		if q.answer, err = node.Try(q.method, q.path, q.body, headers...); err == nil && !slices.Contains(passing, q.answer.Str("code")) {
			return nil
		}
		if q.key != "" {
			y.retries.Add(1)
		}
	}
	return errors.Join(fmt.Errorf("gave up on %s", q), err)
}

// awaitCommand returns just as a command sets off for a node, or after a second if none does.
func (y *relay) awaitCommand(node *harness.Node) {
	for timeout := time.After(time.Second); ; {
		select {
		case url := <-y.sending:
			if url == node.URL {
				return
			}
		case <-timeout:
			return
		}
	}
}

// repeatOne sends an acknowledged command again, as a client would whose retry was held up, perhaps past many kills.
func (y *relay) repeatOne(r *rand.Rand) {
	dawdle(r, 100*time.Millisecond)
	y.mu.Lock()
	lately := y.commands[max(0, len(y.commands)-500):]
	y.mu.Unlock()
	if len(lately) == 0 {
		return
	}
	first := lately[r.IntN(len(lately))]
	if !first.acknowledged() {
		return
	}
	again := *first
	if err := y.send(&again); err != nil || again.answer.Text != first.answer.Text {
		sideline{y.t}.Fatalf("%s\nwas repeated, and answered %d %.300s %v", first, again.answer.Status, again.answer.Text, err)
	}
	y.repeats.Add(1)
}

func (y *relay) answered() int {
	y.mu.Lock()
	defer y.mu.Unlock()
	return len(y.commands)
}

var areaOfCollection = map[string]string{
	"bots": "roster", "documents": "folios", "jobs": "lanes", "buildouts": "buildouts", "conversations": "runs", "approvals": "runs",
}

func (y *relay) acknowledgedIn(area string) (count int) {
	for _, q := range y.commands {
		if q.acknowledged() && areaOfCollection[strings.Split(q.path, "/")[1]] == area {
			count++
		}
	}
	return count
}
