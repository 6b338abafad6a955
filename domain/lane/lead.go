package lane

// LeadTask stands for the lead wherever a lane's name would. No lane can have it.
const LeadTask TaskID = "_lead"

// A Proposal is a plan as it is put to a person. It is the preview of an approval of the kind plan.
type Proposal struct {
	Job       JobID  `json:"job_id"`
	Objective string `json:"objective"`
	Summary   string `json:"summary,omitempty" doc:"The lead's reasons for it."`
	Lanes     []Task `json:"lanes"`
}

// A PlanEdit replaces the lanes of a plan that waits for a person.
type PlanEdit struct {
	Lanes []Task `json:"lanes"`
	Hash  string `json:"hash" doc:"Of the plan that it replaces."`
}
