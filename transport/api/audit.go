package api

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore/seal"
)

type plainText string

func (plainText) mediaTypes() []string { return []string{"text/plain"} }
func (t plainText) write(c *gin.Context) {
	c.Data(http.StatusOK, "text/plain; charset=utf-8", []byte(t))
}

const jsonLines = "application/jsonl"

type auditExport struct{ download }

func (auditExport) mediaTypes() []string { return []string{jsonLines} }

type sealedExportQuery struct {
	Since *int `query:"since" doc:"Leave out this many events, which an earlier export has. The second line of its checkpoint is that number."`
}

func (s *server) auditRoutes() {
	// Any person may keep a checkpoint, and hold the operator to it later.
	person := func(r *request) error {
		if r.by.Kind != access.KindPerson {
			return access.ErrPeopleOnly
		}
		return nil
	}
	query(s, "getAuditKey", "/audit/key", "Get the public key that checks checkpoints", func(r *request, _ none) (plainText, error) {
		return plainText(s.Seal.PublicKey().String() + "\n"), person(r)
	})
	query(s, "getCheckpoint", "/audit/checkpoint", "Get a signed checkpoint of the whole log", func(r *request, _ none) (plainText, error) {
		if err := person(r); err != nil {
			return "", err
		}
		checkpoint, err := s.Seal.Checkpoint(r.ctx)
		return plainText(checkpoint), err
	})
	query(s, "proveEvent", "/events/{id}/proof", "Prove that one event is in the log", func(r *request, _ none) (seal.Proof, error) {
		e, err := s.Views.Event(r.ctx, r.by, path[string](r, "id"))
		if err != nil {
			return seal.Proof{}, err
		}
		return s.Seal.Prove(r.ctx, e.Stream, e.Version)
	})
	query(s, "getSealStatus", "/audit/status", "Say whether the log still matches its seal", func(r *request, _ none) (seal.Report, error) {
		return s.Seal.Status(), r.by.RequireAuditor()
	})
	query(s, "exportAudit", "/audit/export", "Download the log, closed by a checkpoint", func(r *request, q sealedExportQuery) (auditExport, error) {
		if err := r.by.RequireAuditor(); err != nil {
			return auditExport{}, err
		}
		since := *cmp.Or(q.Since, new(0))
		if since < 0 {
			return auditExport{}, fault.InField("since", "must be a number of events")
		}
		if err := s.limits.exports.Allow(r.by.ID); err != nil {
			return auditExport{}, err
		}
		if err := s.Auditor.RecordExport(r.ctx, r.by, access.LogExported{Format: "audit", Filter: r.query.Encode()}); err != nil { // first, so that a backup lacks no event
			return auditExport{}, err
		}
		content, err := s.Seal.Export(r.ctx, int64(since))
		if errors.Is(err, seal.ErrPastTheEnd) {
			err = fault.InField("since", "is more events than the log has; if it was restored, begin again with a full export")
		}
		return auditExport{download{jsonLines, "docket-audit.jsonl", content}}, err
	})
}
