package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify/check"
)

// EvidenceName is that of the file for `check`, beside the stages.
const EvidenceName = "evidence.json"

// leastDigits is the width of a stage's number. All of one plan have the same, so that their names sort in order.
const leastDigits = 2

func (r *Result) stageName(i, count int) string {
	extension := "json"
	if r.subnet != nil {
		extension = "lfts"
	}
	digits := max(len(strconv.Itoa(count)), leastDigits)
	return fmt.Sprintf("%s%0*d.%s", audit.StagePrefix, digits, i+1, extension)
}

// Save writes the stages and their evidence into a folder, all or none, once the checker has read them back.
// It refuses a folder that holds stages already, since a stage of another plan is not safe among these.
func (r *Result) Save(ctx context.Context, folder string) error {
	if len(r.routings) == 0 {
		return errors.New("there is no proved plan to write")
	}
	if err := CheckFolder(folder); err != nil {
		return err
	}

	all := []safefile.File{{Name: EvidenceName, Write: r.evidence.Write}}
	for i, stage := range r.evidence.Stages {
		write := func(w io.Writer) error { return r.writeStage(w, i) }
		all = append(all, safefile.File{Name: stage.File, Write: write})
	}
	if r.subnet != nil {
		steps, err := r.stepFiles()
		if err != nil {
			return err
		}
		all = append(all, steps...)
	}
	return safefile.WriteAll(ctx, folder, all, func(drafts string) error { return r.readBack(ctx, drafts) })
}

func (r *Result) readBack(ctx context.Context, folder string) error {
	err := audit.ChangePlan(ctx, filepath.Join(folder, EvidenceName), r.design)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("nothing was written, as the plan did not read back as what was proved: %v", err)
}

func (r *Result) writeStage(w io.Writer, i int) error {
	routes, err := files.AsStage(r.routings[i], r.lanes)
	if err != nil {
		return err
	}
	stage := files.Output{Routes: routes, Conditions: r.conditionsOf(i)}
	return stage.Write(w, files.WriteOptions{Format: files.FormatOf(r.evidence.Stages[i].File)})
}

// stageClause starts the first condition in the file of a stage.
const stageClause = "this is stage "

// conditionsOf lists what the file of a stage tells whoever loads it.
func (r *Result) conditionsOf(i int) files.Conditions {
	previous := "the routes that the plan was made for"
	if i > 0 {
		previous = r.evidence.Stages[i-1].File
	}

	var conditions files.Conditions
	conditions.Add(fmt.Sprintf("%s%d of %d, and is loaded only after %s", stageClause, i+1, len(r.routings), previous))
	conditions.Add(proofs.StagesDrain)
	if isLast := i == len(r.routings)-1; isLast && r.drainedRouters != nil {
		conditions.Add(clauseFor(r.routings[i].Fabric(), r.drainedRouters))
	}
	if r.subnet == nil {
		conditions.Cover(r.Covers)
	} else {
		conditions.Add("it is loaded with a LID matrix, as " + StepsName + " says")
		conditions.Cover(r.OpenSM.Covers)
	}
	if paused := len(r.Plan[i].Paused); paused > 0 {
		conditions.Add("while it is loaded, traffic pauses for " + words.Count(paused, "address"))
	}
	conditions.AddProof(r.routings[i], check.Order.Assumptions(r.routings[i]), r.scope)
	return conditions
}

// CheckFolder refuses a folder that Save would, so that a caller can find out before the work is done.
func CheckFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	ownNames := []string{EvidenceName, StepsName, changeplan.ScriptName, presentName, matrixName(0)}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), audit.StagePrefix) || slices.Contains(ownNames, entry.Name()) {
			path := filepath.Join(folder, entry.Name())
			return fmt.Errorf("%s is there already; remove the earlier plan, or name another folder", path)
		}
	}
	return nil
}
