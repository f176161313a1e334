package safefile_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/boomgate/boomgate/internal/safefile"
)

func TestEarlierFileSurvives(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "table.json")
	write := func(ctx context.Context, text string, after func() error) error {
		return safefile.Write(ctx, path, func(w io.Writer) error {
			io.WriteString(w, text)
			return after()
		})
	}
	if err := write(t.Context(), "earlier", func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("later", 1<<18)
	if err := write(t.Context(), long, func() error { return syscall.ENOSPC }); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("a full disk: %v", err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	if err := write(ctx, long, func() error {
		interrupt()
		return nil
	}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt: %v", err)
	}
	text, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(dir); string(text) != "earlier" || len(left) != 1 {
		t.Errorf("the file holds %.20q, beside %v", text, left)
	}
}

func TestProbe(t *testing.T) {
	dir := t.TempDir()
	for path, fails := range map[string]bool{
		dir:                              true,
		filepath.Join(dir, "no", "file"): true,
		filepath.Join(dir, "file"):       false,
		"":                               false,
		"-":                              false,
	} {
		if err := safefile.Probe(path); (err != nil) != fails {
			t.Errorf("%q: %v", path, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 0 {
		t.Errorf("probing left %v", left)
	}
}

func TestARefusedDraftIsNeverWritten(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "routes")
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, "all of it")
		return err
	}
	refused := errors.New("refused")
	refuse := func(draft string) error {
		if text, _ := os.ReadFile(draft); string(text) != "all of it" {
			t.Errorf("the draft holds %q", text)
		}
		return refused
	}
	refuseAll := func(drafts string) error { return refuse(filepath.Join(drafts, "routes")) }
	var streamed strings.Builder
	for _, err := range []error{
		safefile.WriteChecked(t.Context(), path, write, refuse),
		safefile.Stream(t.Context(), &streamed, write, refuse),
		safefile.WriteAll(t.Context(), folder, []safefile.File{{Name: "routes", Write: write}}, refuseAll),
	} {
		if !errors.Is(err, refused) {
			t.Errorf("got the error %v", err)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 || streamed.Len() > 0 {
		t.Errorf("%v and %q were written", left, streamed.String())
	}
}
