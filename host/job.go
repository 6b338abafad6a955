package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"docket/domain/lane"
	"docket/host/bus"
	"docket/host/tmux"
	"docket/host/wrapper"
	"docket/platform/wait"
)

const (
	// A job that is waiting for others is looked at less and less often.
	firstLook, slowestLook = 500 * time.Millisecond, 30 * time.Second
	syncTime               = time.Minute
)

// errFilesRefused is the server's last word, as when it was restored from a backup that is older than the job.
var errFilesRefused = errors.New("the server refuses them")

// A job is what a host keeps from the first lane that it takes of one until the end: its files and its panes.
type job struct {
	*Host
	id       lane.JobID
	inFolder bool          // its bus is in the work folder, and not in each worktree
	session  *tmux.Session // nil on the lower rungs
	moved    wait.Bell

	running int // under Host.mu, as are the turns
	turns   map[lane.TaskID]*sync.Mutex

	files  sync.Mutex
	drafts map[string]bool // handoffs that agents may be writing, which the log's older ones must not replace
	boxes  map[*Route]bool // where the bus has a copy, and whether a lane has run there since it was written
}

func (h *Host) newJob(a lane.Assignment) *job {
	j := &job{
		Host: h, id: a.Job, inFolder: a.Checkout == nil && h.manifest.Folder, moved: wait.NewBell(),
		turns: map[lane.TaskID]*sync.Mutex{}, drafts: map[string]bool{}, boxes: map[*Route]bool{},
	}
	if a.Substrate == lane.Tmux && h.tmux != nil {
		j.session = h.tmux.Session(string(a.Job))
	}
	return j
}

func (h *Host) enter(a lane.Assignment) (j *job, first bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if j = h.jobs[a.Job]; j == nil {
		j, first = h.newJob(a), true
		h.jobs[a.Job] = j
		if j.session != nil {
			h.log.Info("to watch, run: tmux -S " + h.tmux.Socket + " attach -t " + j.session.Name)
		}
	}
	j.running++
	return j, first
}

func (j *job) leave() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.running--
	j.moved.Ring()
}

// turn keeps two agents out of one lane: it can be claimed again before the agent whose lease was lost has been ended.
func (j *job) turn(task lane.TaskID) *sync.Mutex {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.turns[task] == nil {
		j.turns[task] = new(sync.Mutex)
	}
	return j.turns[task]
}

// retire forgets the job, unless one of its lanes is still running here.
func (j *job) retire() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.running > 0 {
		return false
	}
	delete(j.jobs, j.id)
	if j.session != nil {
		j.session.Close()
	}
	return true
}

// follow keeps the job's files as the log has them, until it is over, the server disowns it, or the host stops.
func (j *job) follow(ctx context.Context) {
	for pause := slowestLook; ctx.Err() == nil; {
		select {
		case <-j.moved:
			pause = firstLook
		case <-time.After(pause):
			pause = min(pause*3/2, slowestLook)
		case <-ctx.Done():
			continue
		}
		inTime, cancel := context.WithTimeout(ctx, syncTime)
		files, err := j.refresh(inTime, "")
		cancel()
		if err == nil {
			j.copyToBoxes(ctx, files)
		} else if ctx.Err() == nil {
			j.log.Warn("the job's files are behind", "job", j.id, "error", err)
		}
		// A failure to write the files does not keep a job open.
		if (files.Over || errors.Is(err, errFilesRefused)) && j.retire() {
			return
		}
	}
	for !j.retire() {
		<-j.moved
	}
}

// refresh returns the job's files from the log, and in a plain folder writes them. From then on it leaves the draft alone, if one is named.
func (j *job) refresh(ctx context.Context, draft string) (lane.Files, error) {
	j.files.Lock()
	defer j.files.Unlock()
	files, err := j.server.Files(ctx, j.id)
	if err != nil {
		return files, cmp.Or(ctx.Err(), fmt.Errorf("%w: %w", errFilesRefused, err))
	}
	if !j.inFolder {
		return files, nil
	}
	files.Items = slices.DeleteFunc(files.Items, func(f lane.File) bool { return j.drafts[f.Path] })
	if draft != "" {
		j.drafts[draft] = true
	}
	return files, bus.Write(j.config.Work, j.id, files.Items)
}

// collected notes that an agent has finished with its draft, on a box or, for nil, here.
func (j *job) collected(draft string, box *Route) {
	j.files.Lock()
	defer j.files.Unlock()
	delete(j.drafts, draft)
	if box != nil {
		j.boxes[box] = true
	}
}

// copyToBoxes calls on each box that has just run a lane, and on all of them at the end. That brings the bus in a plain
// folder up to date, and removes any worktree that a killed wrapper left.
func (j *job) copyToBoxes(ctx context.Context, files lane.Files) {
	j.files.Lock()
	boxes := maps.Clone(j.boxes)
	for box := range boxes {
		j.boxes[box] = false
	}
	j.files.Unlock()
	for box, behind := range boxes {
		if !behind && !files.Over {
			continue
		}
		if err := j.copyTo(ctx, box, files.Items); err != nil && ctx.Err() == nil {
			j.log.Warn("the job's files are behind", "job", j.id, "box", box.SSH, "error", err)
		}
	}
}

func (j *job) copyTo(ctx context.Context, box *Route, files []lane.File) error {
	ctx, cancel := context.WithTimeout(ctx, syncTime)
	defer cancel()
	order := wrapper.Order{Work: box.Work, State: box.State, Job: j.id}
	if j.inFolder {
		order.Files = files
	}
	_, err := runOnce(ctx, box.command(), order)
	return err
}

// announce tells the host's log and the orchestrator's pane how a lane has moved.
func (j *job) announce(a lane.Assignment, format string, args ...any) {
	news := fmt.Sprintf(format, args...)
	j.log.Info("lane", "job", a.Job, "task", a.Task, "role", a.Role, "news", news)
	if j.session != nil {
		j.session.Announce(fmt.Sprintf("%s %s (%s): %s", time.Now().Format(time.TimeOnly), a.Task, a.Specialist, news))
	}
}
