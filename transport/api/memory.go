package api

import (
	"cmp"
	"net/http"
	"strconv"

	"docket/commands"
	"docket/domain/lane"
)

type outputQuery struct {
	Lease lane.Lease `query:"lease" doc:"By default, that of the lane's latest attempt."`
}

func (s *server) memoryRoutes() {
	query(s, "listLearnings", "/learnings", "List what lanes have learnt", byQuery(s.Views.Learnings))
	query(s, "getLearning", "/learnings/{id}", "Get a learning", byID(s.Views.Learning))
	command(s, changing("acceptLearning", http.MethodPost, "/learnings/{id}/accept", "Serve a learning to later jobs on its repository"), withID(s.Commands.AcceptLearning))
	command(s, changing("rejectLearning", http.MethodPost, "/learnings/{id}/reject", "Turn a learning down, or withdraw it"), withID(s.Commands.RejectLearning))

	job := func(r *request) lane.JobID { return path[lane.JobID](r, "id") }
	command(s, underLease("reportUsage", "usage", "Say what one run of an agent took"), func(r *request, u lane.Usage) (commands.Answer, error) {
		return s.Commands.ReportUsage(r.ctx, r.call, job(r), attemptOf(r), u)
	})
	query(s, "getOutput", lanePath+"output", "Get the end of an attempt's output", func(r *request, _ outputQuery) (lane.Output, error) {
		return s.Commands.LaneOutput(r.ctx, r.by, job(r), attemptOf(r))
	})
	keep := underLease("keepOutput", "output", "Replace the end of an attempt's output, which is not in the log").taking([]string{"text/plain"}, reportLimit, "lease", "offset")
	keep.method = http.MethodPut
	command(s, keep, func(r *request, _ none) (commands.Answer, error) {
		offset, err := strconv.ParseInt(cmp.Or(r.query.Get("offset"), "0"), 10, 64)
		if err != nil {
			offset = -1 // which is refused once the caller has been admitted
		}
		return commands.Answer{ID: string(job(r))}, s.Commands.KeepOutput(r.ctx, r.by, job(r), attemptOf(r), offset, r.file)
	})
}
