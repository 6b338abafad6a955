package harness

import (
	"strings"
	"testing"
)

// Doctor runs docket doctor, and returns the report with single spaces, having checked that the exit code agrees with it.
func (d *Deployment) Doctor(t testing.TB, flags ...string) string {
	t.Helper()
	args := append([]string{"doctor", "--listen", "127.0.0.1:0", "--data", d.Data, "--db", d.DB, "--log", d.Log}, flags...)
	cmd := Command(t.Context(), append(d.Env, "DOCKET_URL=http://127.0.0.1:0"), args...)
	out, _ := cmd.CombinedOutput()
	report := strings.Join(strings.FieldsFunc(string(out), func(r rune) bool { return r == ' ' }), " ")
	if code := cmd.ProcessState.ExitCode(); code != min(strings.Count(report, "FAIL "), 1) {
		t.Errorf("it exited %d:\n%s", code, out)
	}
	return report
}
