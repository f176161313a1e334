package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/testenv"
)

var variations = flag.Int("variations", 600, "how many variations TestNoSilentProof tries")

// trial is the files and flags of one run of verify.
type trial struct {
	names, texts, flags []string
	inFolder            bool
	hasStray            bool // which would be no stray if it were named
	// cut comes last, since a cut file that is saved again may be a whole file of another design.
	cut func()
	// excuses are words by which a proof would own up to what was done to the trial.
	excuses []string
}

// deadlocking lists designs that can deadlock, of every family of files.
func deadlocking(t *testing.T) (all []trial) {
	read := func(name string) string {
		text, err := os.ReadFile(testenv.Path("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for _, line := range []string{
		"cyclic.csv", "flipped.memh",
		"networks/ring.dot networks/ring-shortest.csv", "networks/ring.graphml networks/ring-shortest.csv",
		"networks/ring.dot networks/ring-dateline.csv networks/chain.csv",
		"networks/ring.dot networks/ring-dateline.csv networks/replies-shared.csv",
		"networks/mesh3x3.edges networks/mesh3x3-free.csv",
		"infiniband/ring5-minhop/ibnetdiscover.txt infiniband/ring5-minhop/opensm.fdbs",
		"infiniband/ring5-minhop/opensm-subnet.lst infiniband/ring5-minhop/dump_fts.txt",
		"infiniband/ring5-minhop/ibnetdiscover.txt infiniband/ring5-minhop/opensm-lfts.dump",
		"infiniband/ring4-lmc2-minhop/opensm-subnet.lst infiniband/ring4-lmc2-minhop/opensm-lfts.dump",
		"infiniband/triangle-multicast/ibnetdiscover.txt infiniband/triangle-multicast/opensm.fdbs " +
			"infiniband/triangle-multicast/opensm.mcfdbs",
	} {
		var design trial
		for word := range strings.FieldsSeq(line) {
			design.names = append(design.names, filepath.Base(word))
			design.texts = append(design.texts, read(word))
		}
		all = append(all, design)
	}
	// In these the one cycle needs every last item of a list, and every row.
	const square, spur = "a b\nb c\nc d\nd a\n", "from,to\na,b\nb,c\nc,a\nt,a\n"
	return append(all,
		trial{names: []string{"list.csv"}, texts: []string{
			"src,dst,via\n0,1,\n0,2,3 1\n0,3,\n1,0,3 2\n1,2,\n1,3,\n2,0,\n2,3,\n3,0,\n3,1,\n3,2,\n2,1,3 0\n"}},
		trial{names: []string{"net.edges", "hops.csv"}, texts: []string{square,
			"router,destination,next\na,b,b\na,d,d\nb,c,c\nb,a,a\nc,d,d\nc,b,b\nd,a,a\nd,c,c\na,c,b\nb,d,c\nd,b,a\nc,a,b d\n"}},
		trial{names: []string{"net.csv", "paths.csv"}, texts: []string{spur,
			"src,dst,path\nt,a,t a\na,c,a b c\nb,a,b c a\nc,b,c a b\n"}},
		trial{names: []string{"ring.anynet"}, texts: []string{"router 0 node 0 router 1 router 4\n" +
			"router 1 node 1 router 2\nrouter 2 node 2 router 3\nrouter 3 node 3 router 4\nrouter 4 node 4\n"}},
	)
}

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func eachLine(text string, edit func(i int, line string) string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := range lines {
		lines[i] = edit(i, lines[i])
	}
	return strings.Join(lines, "\n") + "\n"
}

// vary does to a trial one of the things that befall files and command lines.
func (c *trial) vary(r *rand.Rand) {
	file := r.IntN(len(c.texts))
	text := c.texts[file]
	lines := strings.SplitAfter(strings.TrimSuffix(c.texts[file], "\n")+"\n", "\n")
	switch r.IntN(10) {
	case 0:
		i, j := r.IntN(len(lines)), r.IntN(len(lines))
		reorder := pick(r,
			func() { slices.Sort(lines) },
			func() { slices.Reverse(lines) },
			func() { lines[0], lines[j] = lines[j], lines[0] },
			func() { lines[i], lines[j] = lines[j], lines[i] })
		reorder()
		text = strings.Join(lines, "")
	case 1:
		before := pick(r, "", "", " ", "\t", ",", "\n")
		after := pick(r, "", " ", ",", ",,", ";", "\r", " # checked")
		text = eachLine(text, func(_ int, line string) string { return before + line + after })
	case 2:
		header := pick(r, ",note", ",", ",comment")
		note := pick(r, "", ",", ",as planned")
		text = eachLine(text, func(i int, line string) string {
			if i == 0 {
				return line + header
			}
			return line + note
		})
	case 3:
		text = strings.ReplaceAll(text, ",", pick(r, ";", "\t", " ", " | ", ", "))
	case 4:
		text = strings.ReplaceAll(text, " ", pick(r, ",", ";", "\t", "  "))
	case 5:
		text = eachLine(text, func(_ int, line string) (padded string) {
			for cell := range strings.SplitSeq(line, ",") {
				padded += fmt.Sprintf("%-13s ", cell)
			}
			return padded
		})
	case 6:
		c.cut = func() {
			text := c.texts[file]
			c.texts[file] = text[:max(0, len(text)-1-r.IntN(pick(r, 4, 40, len(text)+1)))]
			if !strings.Contains(c.texts[file], "\n") { // so little is left that it says nothing
				c.excuses = append(c.excuses, "passed over .*"+regexp.QuoteMeta(c.names[file]))
			}
		}
		c.excuses = append(c.excuses, "cut off", "for the listed (paths|flows) only", "no multicast group")
	case 7:
		c.inFolder, c.hasStray = true, true
		c.names = append(c.names, fmt.Sprint(pick(r, "a", "z"), len(c.names), pick(r, ".csv", ".txt", ".yaml")))
		c.texts = append(c.texts, pick(r,
			"src,dst,class\nsw-0,sw-1,0\n", "src,dst,class\n0,1,0\n", "src,dst\na,b\n", "src,dst,reply\na,b,no\n",
			"a b\n", "rows: 4\n", "ask Monday\n", "1\n2\n3\n4\n", ""))
	case 8:
		c.inFolder = !c.inFolder || c.hasStray
	default:
		c.flags = append(c.flags, pick(r,
			"--flow-control=wormhole", "--flow-control=cut-through", "--require=node", "--switch-lids", "--multicast",
			"--sl=1", "--sl-to-vl=0,1", "--multicast-sl=0", "--lmc=0", "--lmc=2", "--ignore-absent",
			"--lanes=4", "--hosts=2", "--certificate=../proof.json", "--dot=../graph.dot"))
	}
	c.texts[file] = text
}

// run gives the exit status, and the verdict's first line with what it assumes.
func (c *trial) run(t *testing.T, folder string) (int, string) {
	for i, name := range c.names {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(c.texts[i]), 0o666); err != nil {
			t.Fatal(err)
		}
		defer os.Remove(filepath.Join(folder, name))
	}
	paths := c.names
	if c.inFolder {
		paths = []string{"."}
	}
	cmd := exec.CommandContext(t.Context(), "boomgate", slices.Concat([]string{"verify", "--json"}, paths, c.flags)...)
	cmd.Dir = folder
	out, _ := cmd.Output()
	var answer struct {
		Verdict, Reason string
		Assumptions     []string
		PassedOver      []string `json:"passed_over"`
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		t.Fatalf("%+v: no JSON, and the exit status %d", c, cmd.ProcessState.ExitCode())
	}
	verdict := fmt.Sprintf("%s: %s\nassumes %q\npassed over %v",
		answer.Verdict, answer.Reason, answer.Assumptions, answer.PassedOver)
	return cmd.ProcessState.ExitCode(), verdict
}

func TestNoSilentProof(t *testing.T) {
	t.Parallel()
	folder, designs := t.TempDir(), deadlocking(t)
	for _, design := range designs {
		if _, verdict := design.run(t, folder); !strings.HasPrefix(verdict, "deadlock:") {
			t.Fatalf("%v: %s", design.names, verdict)
		}
	}
	exits := map[int]int{}
	for seed := range uint64(*variations) {
		r := rand.New(rand.NewPCG(seed, 10))
		design := pick(r, designs...)
		c := trial{
			names: slices.Clone(design.names),
			texts: slices.Clone(design.texts),
		}
		for range 1 + r.IntN(3) {
			c.vary(r)
		}
		if c.cut != nil {
			c.cut()
		}
		code, verdict := c.run(t, folder)
		exits[code]++
		excused := slices.ContainsFunc(c.excuses, func(excuse string) bool {
			return regexp.MustCompile(excuse).MatchString(verdict)
		})
		if strings.HasPrefix(verdict, "deadlock-free") && !excused {
			t.Errorf("seed %d: %s\nof %v %v, in a folder: %v\n%.1500s",
				seed, verdict, c.names, c.flags, c.inFolder, strings.Join(c.texts, "---\n"))
		}
	}
	t.Log("runs by exit status:", exits)
	if exits[1] < *variations/4 || exits[2] < *variations/10 {
		t.Error("the variations are too harsh, or too mild, to show anything")
	}
}
