package main

import (
	"fmt"
	"slices"
)

const rowFormat = "  %-68s %10s %10s %7s  %s\n"

var heading = fmt.Sprintf(rowFormat, "", "Docket", "baseline", "ratio", "target")

// A target bounds a ratio. The zero target is none.
type target struct{ least, most float64 }

func atLeast(ratio float64) target { return target{least: ratio} }
func atMost(ratio float64) target  { return target{most: ratio} }

func (t target) judge(ratio float64) string {
	verdict := map[bool]string{true: "met", false: "MISSED"}
	switch {
	case t.least > 0:
		return fmt.Sprintf("at least %g: %s", t.least, verdict[ratio >= t.least])
	case t.most > 0:
		return fmt.Sprintf("at most %g: %s", t.most, verdict[ratio <= t.most])
	}
	return ""
}

// compare prints a figure beside its baseline.
func compare(what string, ours, baseline float64, t target) {
	fmt.Printf(rowFormat, what, figure(ours), figure(baseline), fmt.Sprintf("%.2f", ours/baseline), t.judge(ours/baseline))
}

// report prints a figure that has no baseline.
func report(what string, ours float64) { fmt.Printf(rowFormat, what, figure(ours), "", "", "") }

func figure(x float64) string {
	if x < 100 {
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

// A trial is one run, and returns its figure.
type trial func() (float64, error)

// inTurn runs some trials by turns, so that a change in the machine's speed falls on all alike, and returns the median of each.
func inTurn(rounds int, trials ...trial) ([]float64, error) {
	figures := make([][]float64, len(trials))
	for range rounds {
		for i, try := range trials {
			x, err := try()
			if err != nil {
				return nil, err
			}
			figures[i] = append(figures[i], x)
		}
	}
	medians := make([]float64, len(trials))
	for i := range figures {
		medians[i] = quantile(figures[i], 0.5)
	}
	return medians, nil
}

// race compares one trial with another.
func race(what string, rounds int, ours, baseline trial, t target) error {
	medians, err := inTurn(rounds, baseline, ours)
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	compare(what, medians[1], medians[0], t)
	return nil
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}
