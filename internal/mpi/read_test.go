package mpi

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

func written(t testing.TB, program *Program) string {
	t.Helper()
	var text strings.Builder
	if err := Write(&text, program); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

const clean = `num_ranks 2

rank 0 {
l1: calc 5 cpu 1
l2: send 64b to 1 tag 4000000000 cpu 2 nic 1
l2 irequires l1
}

rank 1 {
l1: recv 64b from -1 tag -1
l2: calc 0
l2 requires l1
}
`

func TestReadsAsPeopleSave(t *testing.T) {
	for name, text := range map[string]string{
		"clean":         clean,
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"upper case":    strings.ToUpper(clean),
		"tabs":          strings.ReplaceAll(clean, " ", "\t "),
		"semicolons":    strings.ReplaceAll(clean, "\n", ";\n"),
		"title":         "Rank order of run 7: a trace\n" + strings.TrimSpace(clean),
		"line comments": strings.ReplaceAll(clean, "\n", " // send 1b /* to 0\n# more\n"),
		"long comments": strings.ReplaceAll(clean, "\n", " /* calc 1\nrank 9 {\n// */\n"),
		"another order": "num_ranks 2 rank 1\n{ y requires x\nx:recv 64 b from -1 tag -1\ny : calc 0 }\n" +
			"rank 0{\nsend: calc 5 cpu 1\nb: send 64b to 1 nic 1 cpu 2 tag 4000000000\nb irequires send\n}",
	} {
		if program, err := Read("t.goal", strings.NewReader(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := written(t, program); got != clean {
			t.Errorf("%s reads as\n%s", name, got)
		}
	}
}

func TestReadsWhatOtherToolsWrite(t *testing.T) {
	for line, want := range map[string]string{
		"l7: send 64b to 0 tag 5000000100 cpu 1 nic 0":  "l1: send 64b to 0 tag 5000000100 cpu 1",
		"send 1b to 0 cpu 300 nic 1 tag 00000901":       "l1: send 1b to 0 tag 901 cpu 300 nic 1",
		"recv 0b from 0 tag 18446744073709551614":       "l1: recv 0b from 0 tag 18446744073709551614",
		"recv 1b from 0 tag 4294967295":                 "l1: recv 1b from 0 tag -1",
		"a:recv8bfrom-1tag-1cpu2nic3":                   "l1: recv 8b from -1 tag -1 cpu 2 nic 3",
		"a:calc5cpu1":                                   "l1: calc 5 cpu 1",
		"calc 5 cpu1: calc 6":                           "l1: calc 5\nl2: calc 6",
		"a: calc 1; b: calc 2; b requires a; a: calc 3": "l3: calc 3\nl2 requires l1",
	} {
		if got := written(t, mustRead(t, testenv.GOAL(line))); !strings.Contains(got, want+"\n") {
			t.Errorf("%s reads as\n%s", line, got)
		}
	}
	for _, tag := range []string{"18446744073709551616", "-2", "x"} {
		_, err := Read("t.goal", strings.NewReader(testenv.GOAL("send 1b to 0 tag "+tag)))
		if err == nil || !strings.Contains(err.Error(), `t.goal:3: the tag "`+tag) {
			t.Errorf("tag %s: %v", tag, err)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "empty",
		"rank 0 {\n}":                          "t.goal:1: num_ranks must come before",
		"num_ranks 99999999999":                "outside the limits",
		"num_ranks 2\nrank 0 {\ncalc 1\n}":     "rank 1 has no block",
		"num_ranks 2\nrank 0 {\nrank 1 {\n":    "t.goal:3: rank 0 has no closing }",
		"num_ranks 1\ncalc 1":                  "outside the block",
		testenv.GOAL("calc 1") + "rank 0 {\n}": "second block",
		testenv.GOAL("calc 1") + "num_ranks 1": "twice",
		testenv.GOAL("calc 1") + "/* the":      "no closing */",
		testenv.GOAL(""):                       "no operations",
		testenv.GOAL("send 1b to 1"):           "t.goal:3: the destination rank 1 is outside",
		testenv.GOAL("send 1b to -1"):          "the destination rank -1",
		testenv.GOAL("send 1kb to 0"):          `"1kb" is not a whole number`,
		testenv.GOAL("send 1b from 0"):         `"to" must follow`,
		testenv.GOAL("recv 1b from"):           "the line ends",
		testenv.GOAL("calc 1 tag 2"):           `"tag" is not send`,
		testenv.GOAL("calc 1 cpu 65536"):       "the cpu 65536",
		testenv.GOAL("a: calc 1; a: calc 2; b: calc 3; b requires a"): "t.goal:4: the label a is already used in line 3",

		testenv.GOAL("a: calc 1 | b: calc 1; b requires a"): "t.goal:7: rank 1 has no operation with the label a",

		testenv.GOAL(
			"calc 1; a: calc 2; b: calc 3; a requires b; b irequires a",
		): "rank 0, line 4: calc 2\n  rank 0, line 5: calc 3",
	} {
		if _, err := Read("t.goal", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for end := range len(clean) - 1 {
		if _, err := Read("t.goal", strings.NewReader(clean[:end])); err == nil {
			t.Errorf("the first %d bytes were read as a whole trace", end)
		}
	}
}

func mustRead(t testing.TB, text string) *Program {
	t.Helper()
	program, err := Read("t.goal", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add(testenv.GOAL("a: recv 1b from 1; b: send 200b to 1; b requires a /* x */ |" +
		" a: send 200b to 0 tag 1; recv 1b from -1"))
	f.Fuzz(func(t *testing.T, text string) {
		program, err := Read("t.goal", strings.NewReader(text))
		if err != nil {
			return
		}
		once := written(t, program)
		if twice := written(t, mustRead(t, once)); twice != once {
			t.Fatalf("written as\n%s\nand then as\n%s", once, twice)
		}
	})
}
