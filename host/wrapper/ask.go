package wrapper

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"strings"
	"sync"

	"docket/domain/lane"
)

// AskVariable gives an agent the address at which its wrapper takes questions: a secret, @, and a port on loopback.
// It is no Unix socket because, on most kernels, the sandbox can only refuse all of those.
const AskVariable = "DOCKET_ASK"

// Ask puts a question to the wrapper at an address, and waits for the verdict. Whatever goes wrong denies.
func Ask(ctx context.Context, address string, q lane.Question) Verdict {
	secret, port, _ := strings.Cut(address, "@")
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", port)
	if err != nil {
		return Verdict{Reason: "There is no lane to ask through: " + err.Error()}
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, _ = io.WriteString(conn, secret) // if this fails, so does the question
	if w := newWire(conn, conn); w.send(frame{Question: &q}) == nil {
		if f, err := w.receive(); err == nil && f.Verdict != nil {
			return *f.Verdict
		}
	}
	return Unanswered
}

// Unanswered is the verdict on a question that outlasted its lane.
var Unanswered = Verdict{Reason: "The lane ended before anyone answered."}

// takeQuestions answers whoever knows the address that it returns, until stop is called.
func takeQuestions(ctx context.Context, ask Asker) (address string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	secret := rand.Text()
	ctx, cancel := context.WithCancel(ctx)
	var callers sync.WaitGroup
	callers.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			callers.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				given := make([]byte, len(secret))
				if _, err := io.ReadFull(conn, given); err != nil || subtle.ConstantTimeCompare(given, []byte(secret)) != 1 {
					return
				}
				w := newWire(io.LimitReader(conn, maxOutput), conn)
				if f, err := w.receive(); err == nil && f.Question != nil {
					_ = w.send(frame{Verdict: new(ask(ctx, *f.Question))}) // a caller that hears nothing denies
				}
			})
		}
	})
	return secret + "@" + listener.Addr().String(), func() {
		cancel()
		_ = listener.Close()
		callers.Wait()
	}, nil
}

// A relay passes questions to the host, and each verdict back to whoever asked.
type relay struct {
	wire    *wire
	mu      sync.Mutex
	asked   int
	waiting map[int]chan Verdict
}

func (r *relay) ask(ctx context.Context, q lane.Question) Verdict {
	verdict := make(chan Verdict, 1)
	r.mu.Lock()
	r.asked++
	id := r.asked
	r.waiting[id] = verdict
	r.mu.Unlock()
	if r.wire.send(frame{Ask: id, Question: &q}) != nil {
		return Unanswered
	}
	select {
	case v := <-verdict:
		return v
	case <-ctx.Done():
		return Unanswered
	}
}

func (r *relay) answer(id int, v Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if verdict, ok := r.waiting[id]; ok {
		verdict <- v
		delete(r.waiting, id)
	}
}
