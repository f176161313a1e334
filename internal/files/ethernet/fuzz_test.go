package ethernet

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// FuzzCapture adds text to one file of a capture from the tables of cases. The packages below fuzz their own readers,
// so this is about what is made of several files: the checker must accept each verdict, with a failure and without.
func FuzzCapture(f *testing.F) {
	cases := allVerdictCases()
	for i := range cases {
		f.Add(uint(i), uint(i), "")
	}
	f.Add(uint(0), uint(1), "10.0.1.0/25 dev swp-b\nlocal 10.0.2.0/24 dev lo table local\n")

	root := f.TempDir()
	f.Fuzz(func(t *testing.T, number, file uint, added string) {
		c := cases[number%uint(len(cases))]
		texts := c.fabric.folders()
		together(c.change)(t, texts)
		paths := slices.Sorted(maps.Keys(texts))
		texts[paths[file%uint(len(paths))]] += added

		defer os.RemoveAll(root)
		capture, err := tryFolders(t, root, texts, c.options())
		if err != nil {
			return
		}
		wantCheckedVerdict(t, capture.Captured(capture.Fabric))
		if channels := capture.Fabric.Channels(); len(channels) > 0 {
			left, err := capture.Fabric.Damaged(capture.Fabric.Cable(fabric.ChannelID(file % uint(len(channels)))))
			if err != nil {
				t.Fatal(err)
			}
			wantCheckedVerdict(t, capture.Settled(left, "", nil))
		}
	})
}

func wantCheckedVerdict(t *testing.T, design *route.Design) *verify.Result {
	t.Helper()
	r, err := verify.Routing(t.Context(), design, verify.Options{Certificate: true})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict == verify.Undecided {
		return r
	}
	if err := check.Routing(t.Context(), r.Certificate, design); err != nil {
		t.Errorf("the checker rejects the evidence for %s: %v", r.Verdict, err)
	}
	return r
}
