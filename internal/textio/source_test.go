package textio_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

func TestPeekLeavesTheFileToRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.gz")
	if err := os.WriteFile(path, []byte(gzipped("\ufeff"+clean)), 0o644); err != nil {
		t.Fatal(err)
	}
	source, err := textio.Peek(path)
	if err != nil || string(source.Head) != clean {
		t.Fatalf("%v, %v", source, err)
	}
	if got, err := textio.Parse(source, readRows); got != "ä/1/2 3 + 0/2/" {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := textio.Peek(path + "x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestALargeFileIsMeasuredBeforeItIsKept(t *testing.T) {
	const size = 64 << 20
	// The members of a gzip file are read as one.
	file := strings.NewReader(strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), size>>20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := textio.ReadAll("f", file, size-1)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || taken > size/2 {
		t.Errorf("took %d bytes: %v", taken, err)
	}
	file.Seek(0, io.SeekStart)
	if text, err := textio.ReadAll("f", file, size); err != nil || bytes.Count(text, []byte("x")) != size {
		t.Errorf("read %d bytes: %v", len(text), err)
	}
}

func TestNotesAndGapsReachTheSourceOnce(t *testing.T) {
	source, err := textio.Peek(testenv.File(t, "f", "text\n"))
	if err != nil {
		t.Fatal(err)
	}
	err = source.Read(func(_ string, r io.Reader) error {
		for _, r := range []io.Reader{textio.Again(r, nil), r} {
			textio.Notef(r, "is odd")
			textio.Lack(r, 3, textio.Gap{Missing: "has more", Assumed: "it has not"})
		}
		return nil
	})
	if err != nil || len(source.Notes) != 1 || len(source.Gaps) != 1 {
		t.Fatalf("%v, %v, %v", source.Notes, source.Gaps, err)
	}
	if got := source.Gaps[0].Missing; got != source.Name+":3 has more" {
		t.Errorf("the gap is %q", got)
	}
}
