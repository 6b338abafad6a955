//go:build torture

package torture

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"docket/tests/mcptest"
)

// A till stands behind tools that write. Each payment has arguments of its own, and the till counts how often it is made.
type till struct {
	mu         sync.Mutex
	made, owed map[string]int
	hold       chan struct{} // while there is one, no call is answered
	held       bool
}

func newTill() *till { return &till{made: map[string]int{}, owed: map[string]int{}} }

// tool takes its time both before and after its effect, so an interrupted call may or may not have had one.
func (l *till) tool(name string) mcptest.Tool {
	return mcptest.Tool{Name: name, Handle: func(ctx context.Context, payment string) mcptest.Answer {
		time.Sleep(rand.N(40 * time.Millisecond))
		l.mu.Lock()
		if ctx.Err() == nil {
			l.made[payment]++
		}
		hold := l.hold
		l.held = l.held || hold != nil && ctx.Err() == nil
		l.mu.Unlock()
		if hold != nil {
			<-hold
		}
		time.Sleep(rand.N(40 * time.Millisecond))
		return mcptest.Answer{Text: "paid"}
	}}
}

func (l *till) holdAnswers() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hold, l.held = make(chan struct{}), false
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		close(l.hold)
		l.hold = nil
	}
}

func (l *till) holding() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held
}

// order returns the arguments of a new payment, which is to be made once if it is allowed, and otherwise never.
func (l *till) order(allowed bool) (payment string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	payment = fmt.Sprintf(`{"payment":%d}`, len(l.owed))
	if l.owed[payment] = 0; allowed {
		l.owed[payment] = 1
	}
	return payment
}

func (l *till) hasMade(payment string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.made[payment] > 0
}

func (l *till) check(t *testing.T) (effects int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var wrong []string
	for payment, owed := range l.owed {
		if effects += l.made[payment]; l.made[payment] != owed {
			wrong = append(wrong, fmt.Sprintf("%s was made %d times, not %d", payment, l.made[payment], owed))
		}
	}
	wantNone(t, "tool effects that were repeated or lost", wrong)
	return effects
}
