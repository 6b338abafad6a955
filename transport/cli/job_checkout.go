package cli

import (
	"bytes"
	"errors"
	"fmt"

	"docket/domain/run"
	"docket/host/git"
	"docket/projections"
)

func jobCheckout(job arg) command {
	return command{name: "checkout", summary: "Bring a job's branch into this clone, and switch to it", args: []arg{job}}.does(func(c *call) error {
		j, err := get[projections.Job](c, "/jobs/{}", c.args[0])
		switch {
		case err != nil:
			return err
		case j.Repository == "":
			return errors.New("the job works in a plain folder, so it has no branch")
		case j.Branch == "":
			return fmt.Errorf("the job has no branch, as none of its lanes has been merged; its state is %s", j.State)
		}
		clone, err := git.Find(c.ctx, ".")
		if err != nil {
			return fmt.Errorf("%w; run this in a clone of %s", err, safeLine(string(j.Repository)))
		}
		err = clone.Switch(c.ctx, j.ID, j.Commit, func() ([]byte, error) {
			if j.Bundle.Digest == "" {
				return nil, nil
			}
			var bundle bytes.Buffer
			err := c.api.DownloadJobFile(c.ctx, j.ID, j.Bundle, &bundle)
			return bundle.Bytes(), err
		})
		if err != nil {
			return err
		}
		if j.State != run.Succeeded {
			c.note("The job's state is %s, so the branch holds only the lanes that have been merged.", j.State)
		}
		if c.json {
			return c.printJSON(j)
		}
		c.printLine(j.Branch)
		return nil
	})
}
