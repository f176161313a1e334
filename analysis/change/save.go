package change

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/format"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/route"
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

// Save writes the stages and their evidence into a folder, all or none. It refuses one that holds stages already,
// since a stage of another plan is not safe among these.
func (r *Result) Save(ctx context.Context, folder string) error {
	if len(r.routings) == 0 {
		return errors.New("there is no proved plan to write")
	} else if err := CheckFolder(folder); err != nil {
		return err
	}
	files := []safefile.File{{Name: EvidenceName, Write: r.evidence.Write}}
	for i, routing := range r.routings {
		name := r.evidence.Stages[i].File
		if tables, ok := routing.(*route.Forwarding); ok {
			routing = tables.Unicast()
		}
		files = append(files, safefile.File{Name: name, Write: func(w io.Writer) error {
			return (&format.Contents{Routing: routing}).Write(w, format.WriteOptions{Format: format.OfPath(name)})
		}})
	}
	return safefile.WriteAll(ctx, folder, files)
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
