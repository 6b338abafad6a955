package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"docket/domain/access"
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
	query(s, "exportAudit", "/audit/export", "Download the whole log, closed by a checkpoint", func(r *request, _ none) (auditExport, error) {
		if err := r.by.RequireAuditor(); err != nil {
			return auditExport{}, err
		}
		if err := s.limits.exports.Allow(r.by.ID); err != nil {
			return auditExport{}, err
		}
		if err := s.Auditor.RecordExport(r.ctx, r.by, access.LogExported{Format: "audit"}); err != nil { // first, so that a backup lacks no event
			return auditExport{}, err
		}
		content, err := s.Seal.Export(r.ctx)
		return auditExport{download{jsonLines, "docket-audit.jsonl", content}}, err
	})
}
