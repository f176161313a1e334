package bundle

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify/check"
)

// Three routers with one detour each way that climbs: 0→1→2 and 1→0→2.
const (
	byRanks = `boomgate-bundle 1
mesh 3
ranks 0 2 3
ranks 2 0 3
ranks 2 2 0
detours 0
method order
order 6 7 1 3 2 5
end
`
	byMasks = `boomgate-bundle 1
mesh 3
masks 0 0 2
masks 0 0 1
masks 0 0 0
detours 0
method order
order 6 7 1 3 2 5
end
`
)

// Two routers. The host of router 0 has the terminals 0 and 2, and asks terminal 1, which answers on lane 1.
const withQueues = `boomgate-bundle 1
network 2 queues
router a
router b
channel 0 1 1 1
channel 1 1 0 1
terminal 0 0 0 cpu/0
terminal 1 0 1 mem
terminal 0 2 0 cpu/1
way 0
way 1
way 2
way 3
rule 0
rule 1
rule 2
rule 3
header 0 0 1 4
route 0 1 1 3
header 1 0 0 1
from 0 0 2 2
route 0 2 1 0
causes 0
batch 1 0
method order
order 0 6 3 5 1 2 4 7 8 9
end
`

// A ring of three, on which every packet goes clockwise.
const ring = `boomgate-bundle 1
network 1
router
router
router
channel 0 1 1 2
channel 1 1 2 2
channel 2 1 0 2
terminal 0 0 0
terminal 1 0 1
terminal 2 0 2
way 0
way 1
rule 0
rule 1
header 0 0 0 0
from 1 2
route 0 0 1 1
header 1 0 0 0
from 0 0 2 2
route 0 1 1 0 2 1
header 2 0 0 0
from 0 1
route 0 1 2 0
method cycle
packet 0 2 0 0
packet 1 0 0 1
packet 2 1 0 2
end
`

// edited replaces the first of each old text by the new one that follows it. A semicolon stands for a line's end.
func edited(t *testing.T, text string, edits ...string) string {
	t.Helper()
	lines := strings.NewReplacer(";", "\n")
	for i := 0; i < len(edits); i += 2 {
		old := lines.Replace(edits[i])
		if !strings.Contains(text, old) {
			t.Fatalf("the bundle has no %q", old)
		}
		text = strings.Replace(text, old, lines.Replace(edits[i+1]), 1)
	}
	return text
}

func read(t *testing.T, text string) *Bundle {
	t.Helper()
	b, err := Read("b", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func written(t *testing.T, b *Bundle) string {
	t.Helper()
	var text strings.Builder
	if err := b.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// samples has the text of each stored bundle, and of those above.
func samples() []string {
	all := []string{byRanks, byMasks, withQueues, ring}
	for _, path := range testenv.Must(filepath.Glob(testenv.Path("testdata", "formats", "*.bundle"))) {
		all = append(all, string(testenv.Must(os.ReadFile(path))))
	}
	return all
}

func TestEverySampleHoldsAndIsWrittenAsItWasRead(t *testing.T) {
	methods := map[check.Method]bool{}
	for _, text := range samples() {
		b := read(t, text)
		methods[b.Evidence.Method] = true
		if err := b.Judge(t.Context()); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
		if again := written(t, b); again != text {
			t.Errorf("read\n%s\nand wrote\n%s", text, again)
		}
	}
	if len(methods) != 13 {
		t.Errorf("the samples have only the methods %v", methods)
	}
}

func TestABundleReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(withQueues, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(withQueues, "\n", "\r"),
		"byte-order mark": "\ufeff" + withQueues,
		"no last newline": strings.TrimSpace(withQueues),
		"blanks":          "\n" + strings.NewReplacer(" ", " \t", "\n", " \n\t\n ").Replace(withQueues),
		"zeros":           strings.ReplaceAll(withQueues, " 1", " 000000000001"),
	} {
		if got := written(t, read(t, text)); got != withQueues {
			t.Errorf("%s: read as\n%s", name, got)
		}
	}
}

func TestItImportsNoReaderOfUsersFiles(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", ".").CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("boomgate/verify/check\n")) {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	forbidden := regexp.MustCompile(`(?m)^.*(starlark|yaml|boomgate/internal/(files|assemble|audit|load|flatten)` +
		`|boomgate/(internal/routing.*|verify|cdg|solver|sim|numbering)$).*$`)
	if found := forbidden.FindAll(out, -1); found != nil {
		t.Errorf("it imports %q", found)
	}
}

// judgeAny demands that a bundle which is read can be judged, and says the same once it is written again.
// It reports whether the text was read.
func judgeAny(t *testing.T, text string) bool {
	b, err := Read("b", strings.NewReader(text))
	if err != nil {
		return false
	}
	first := b.Judge(t.Context())
	second := read(t, written(t, b)).Judge(t.Context())
	if first != nil && !errors.Is(first, check.ErrRejected) || (first == nil) != (second == nil) {
		t.Errorf("judged as %v, and then as %v:\n%s", first, second, text)
	}
	return true
}

func FuzzBundle(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { judgeAny(t, text) })
}

// Random bytes seldom get past the reader, so this changes numbers and methods.
func TestBundlesWithOtherNumbersCanBeJudged(t *testing.T) {
	const rounds = 3000
	random := rand.New(rand.NewPCG(3, 4))
	number := regexp.MustCompile(`\b\d+\b`)
	method := regexp.MustCompile(`(?m)^method .*`)
	all := samples()
	judged := 0
	for range rounds {
		text := all[random.IntN(len(all))]
		for range 1 + random.IntN(3) {
			places := number.FindAllStringIndex(text, -1)
			at := places[random.IntN(len(places))]
			text = text[:at[0]] + strconv.Itoa(random.IntN(5)) + text[at[1]:]
		}
		if random.IntN(2) == 0 {
			text = method.ReplaceAllString(text, method.FindString(all[random.IntN(len(all))]))
		}
		if judgeAny(t, text) {
			judged++
		}
	}
	if judged < rounds/10 {
		t.Errorf("only %d of %d were well-formed", judged, rounds)
	}
}
