// Package lane holds the rules of jobs: lanes of work that are routed to agent hosts by what those can do,
// and that count only once they have handed over a valid receipt.
package lane

// Degraded records something that a job, or one lane, had to do without.
type Degraded struct {
	Task   TaskID `json:"task_id,omitempty" doc:"Absent if it holds for all that the host does in the job."`
	Host   HostID `json:"host_id"`
	What   string `json:"concern" doc:"substrate, parallelism, permission, or a concern of the adapter."`
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	Effect string `json:"effect"`
}
