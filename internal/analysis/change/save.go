package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify/check"
)

// EvidenceName is that of the file for `check`, beside the stages.
const EvidenceName = "evidence.json"

func (r *Result) stageName(i, count int) string {
	ending := "json"
	if r.onSubnet {
		ending = "lfts"
	}
	return fmt.Sprintf("stage-%0*d.%s", max(len(strconv.Itoa(count)), 2), i+1, ending)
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
	files := []safefile.File{{Name: EvidenceName, Write: r.evidence.Write}}
	for i, stage := range r.evidence.Stages {
		files = append(files, safefile.File{Name: stage.File, Write: func(w io.Writer) error { return r.writeStage(w, i) }})
	}
	return safefile.WriteAll(ctx, folder, files, func(drafts string) error {
		if err := audit.Plan(ctx, filepath.Join(drafts, EvidenceName), r.design); err != nil {
			return cmp.Or(ctx.Err(), fmt.Errorf("nothing was written, as the plan did not read back as what was proved: %v", err))
		}
		return nil
	})
}

func (r *Result) writeStage(w io.Writer, i int) error {
	routing, err := files.AsStage(r.routings[i], r.lanes)
	if err != nil {
		return err
	}
	stage := files.Output{Routes: routing, Conditions: r.conditionsOf(i)}
	return stage.Write(w, files.WriteOptions{Format: files.OfPath(r.evidence.Stages[i].File)})
}

func (r *Result) conditionsOf(i int) (conditions files.Conditions) {
	after := "the routes that the plan was made for"
	if i > 0 {
		after = r.evidence.Stages[i-1].File
	}
	conditions.Add(fmt.Sprintf("this is stage %d of %d, and is loaded only after %s", i+1, len(r.routings), after))
	conditions.Add(proofs.StagesDrain)
	conditions.Cover(r.Covers)
	if paused := len(r.Plan[i].Paused); paused > 0 {
		conditions.Add("while it is loaded, traffic pauses for " + words.Count(paused, "address"))
	}
	conditions.AddProof(r.routings[i], check.Order.Assumptions(r.routings[i]), r.scope)
	return conditions
}

// CheckFolder refuses a folder that Save would.
func CheckFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "stage-") || entry.Name() == EvidenceName {
			return fmt.Errorf("%s is there already; remove the earlier plan, or name another folder", filepath.Join(folder, entry.Name()))
		}
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return err
}
