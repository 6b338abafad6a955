package api

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/gin-gonic/gin"

	"docket/commands"
	"docket/domain/fault"
	"docket/domain/lane"
)

// NewHost asks for a host.
type NewHost struct {
	Name string `json:"name" example:"Build machine"`
	InWorkspace
}

// Sharing says whose jobs a host takes.
type Sharing struct {
	Shared *bool `json:"shared" nullable:"false" doc:"Those of everyone in its workspace, or else only its owner's."`
}

// How long a claim waits for a lane, in seconds. The longest is less than a server takes to drain.
const usualWait, maxWait = 5, 15

type claimQuery struct {
	Wait *int `query:"wait" doc:"How many seconds to wait for a lane, from 0 to 15. By default, 5."`
}

func (s *server) hostRoutes() {
	id := func(r *request) lane.HostID { return path[lane.HostID](r, "id") }

	command(s, creating("registerHost", "/hosts", "Add a host, and give it a token"), func(r *request, b NewHost) (commands.Answer, error) {
		return s.Commands.RegisterHost(r.ctx, r.call, b.of(r), b.Name)
	})
	query(s, "listHosts", "/hosts", "List the support matrix", byQuery(s.Views.Hosts))
	query(s, "getHost", "/hosts/{id}", "Get a host", byID(s.Views.Host))
	command(s, changing("retireHost", http.MethodDelete, "/hosts/{id}", "Retire a host, and end its tokens"), withID(s.Commands.RetireHost))
	command(s, changing("shareHost", http.MethodPut, "/hosts/{id}/sharing", "Share a host with its workspace, or take that back"),
		func(r *request, b Sharing) (commands.Answer, error) {
			if b.Shared == nil {
				return commands.Answer{}, fault.InField("shared", "is required; give true or false")
			}
			return s.Commands.ShareHost(r.ctx, r.call, id(r), *b.Shared)
		})
	command(s, changing("stopHost", http.MethodPost, "/hosts/{id}/stop", "Say that the host is going away"), withID(s.Commands.StopHost))
	command(s, creating("issueHostToken", "/hosts/{id}/tokens", "Give a host a token"), withIDAndBody(s.Commands.IssueHostToken))
	command(s, changing("advertise", http.MethodPut, "/hosts/{id}/capability", "Say what the host can do").taking([]string{"application/json", ""}, reportLimit),
		func(r *request, _ lane.Manifest) (commands.Answer, error) {
			return s.Commands.Advertise(r.ctx, r.call, id(r), r.file)
		})
	command(s, changing("verifyHost", http.MethodPost, "/hosts/{id}/verification", "Send the receipt of the host's probe").taking(markdownTypes, reportLimit),
		func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.VerifyHost(r.ctx, r.call, id(r), r.file)
		})

	claim := changing("claimLane", http.MethodPost, "/hosts/{id}/claim", "Take a lane under a lease, or get 204 after a wait")
	claim.otherwise = map[int]string{http.StatusNoContent: "No lane came within the wait. Ask again."}
	params := paramsOf(reflect.TypeFor[claimQuery]())
	s.document(claim, http.StatusOK, params, nil, reflect.TypeFor[lane.Assignment]())
	handle(s, claim, http.StatusOK, func(r *request) (claimed, error) {
		q := claimQuery{Wait: new(usualWait)}
		if _, _, err := s.receive(r, claim); err != nil { // only then is a caller's hanging up noticed
			return claimed{}, err
		} else if err := params.bind(r, &q); err != nil {
			return claimed{}, err
		} else if *q.Wait < 0 || *q.Wait > maxWait {
			return claimed{}, fault.InField("wait", "must be from 0 to %d", maxWait)
		}
		return s.claim(r, id(r), min(time.Duration(*q.Wait)*time.Second, s.Commands.Jobs.Silence/3))
	})
}

// claim tries again whenever a job changes, with the token's rights as they are then.
func (s *server) claim(r *request, id lane.HostID, wait time.Duration) (c claimed, err error) {
	waiting, done := context.WithTimeout(r.ctx, wait)
	defer done()
	defer context.AfterFunc(s.Stopping, done)()
	for {
		change, err := s.Views.UntilJobsChange(r.ctx)
		if err != nil {
			return c, err
		}
		if c.Assignment, err = s.Commands.ClaimLane(r.ctx, r.by, id); err != nil || c.Assignment != nil {
			return c, err
		}
		if change(waiting); waiting.Err() != nil {
			return c, nil
		}
		if r.by, err = s.Commands.Authenticate(r.ctx, r.token); err != nil {
			return c, err
		}
	}
}

type claimed struct{ *lane.Assignment }

func (claimed) mediaTypes() []string { return []string{"application/json"} }

func (a claimed) write(c *gin.Context) {
	if a.Assignment == nil {
		c.Status(http.StatusNoContent)
	} else {
		writeJSON(c, http.StatusOK, "application/json", a.Assignment)
	}
}
