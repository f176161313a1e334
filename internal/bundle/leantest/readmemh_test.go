package leantest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

const textsForIcarus = 400

// TestAnImageLoadsAsInIcarus has texts that must be read, and between them texts with slips, which may be refused.
func TestAnImageLoadsAsInIcarus(t *testing.T) {
	t.Parallel()
	verifiedCheck(t)
	r := rand.New(rand.NewPCG(1, 0))
	folder := t.TempDir()
	var texts, paths []string
	var bench strings.Builder
	for i := range textsForIcarus * *rounds {
		m := randomMemory(r)
		words := m.scrambled(r)
		if i%2 == 1 {
			words = withSlip(r, words)
		}
		texts = append(texts, m.comments+words)
		paths = append(paths, testenv.FileIn(t, folder, fmt.Sprint(i, ".memh"), texts[i]))
		fmt.Fprintf(&bench, loader, i, m.bits, len(m.words), paths[i])
	}

	inIcarus := simulate(t, folder, bench.String())
	script := testenv.Must(filepath.Abs("testdata/Words.lean"))
	read := lake(t, testenv.Path("proof"), append([]string{"env", "lean", "--run", script}, paths...)...)
	inLean := strings.Split(read.text, "\n")
	if len(inLean) != len(texts)+1 || len(inIcarus) != len(texts) {
		t.Fatalf("of %d texts Icarus has loaded %d, and Lean says:\n%s", len(texts), len(inIcarus), read.text)
	}

	refused := 0
	for i, text := range texts {
		if inLean[i] == "refused" && i%2 == 1 {
			refused++
		} else if inLean[i] != inIcarus[i] {
			t.Fatalf("Lean loads %s\nIcarus loads %s\nfrom %q", inLean[i], inIcarus[i], text)
		}
	}
	t.Logf("of %d texts with a slip, %d are refused", len(texts)/2, refused)
	if refused < len(texts)/10 || refused > len(texts)*4/10 {
		t.Error("the slips are nearly all refused, or nearly all read")
	}
}

// loader takes a number, the width, the depth and a path.
const loader = `module load%[1]d;
  reg [%[2]d-1:0] words [0:%[3]d-1];
  initial begin
    #%[1]d $readmemh(%[4]q, words, 0, %[3]d-1);
    $write("\nwords:");
    for (integer i = 0; i < %[3]d; i++) $write("%%0d ", words[i]);
    $write("\n");
  end
endmodule
`

// simulate gives the words that each loader has printed.
func simulate(t *testing.T, folder, bench string) []string {
	program := filepath.Join(folder, "bench")
	source := testenv.FileIn(t, folder, "bench.sv", bench)
	run(t, exec.Command(testenv.Program(t, "iverilog"), "-g2012", "-o", program, source)).want(t, 0)
	var loaded []string
	for line := range strings.SplitSeq(run(t, exec.Command(testenv.Program(t, "vvp"), program)).text, "\n") {
		if words, found := strings.CutPrefix(line, "words:"); found {
			loaded = append(loaded, words)
		}
	}
	return loaded
}

func randomMemory(r *rand.Rand) memory {
	m := memory{bits: oneOf(r, 1+r.IntN(12), 1+r.IntN(140))}
	for range 1 + r.IntN(12) {
		word := new(big.Int)
		for bit := range r.IntN(m.bits + 1) {
			word.SetBit(word, bit, r.UintN(2))
		}
		m.words = append(m.words, word)
	}
	m.comments = fmt.Sprintf("// boomgate-image version 1 routers 2 words %d bits %d\n", len(m.words), m.bits)
	return m
}

// withSlip puts a few signs into a text, or takes some out.
func withSlip(r *rand.Rand, text string) string {
	at := r.IntN(len(text))
	signs := oneOf(r, "", "", " ", "\n", "\r", "\v", "\x00", "/", "*", "//", "/*", "*/",
		"@", "@1 ", "@c ", "_", "x", "?",
		"0", "1", "f", "g", "#", "\\")
	return text[:at] + signs + text[min(at+r.IntN(3), len(text)):]
}
