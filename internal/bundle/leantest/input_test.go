package leantest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

const triangle = `boomgate-bundle 1
mesh 3
ranks 0 1 2
ranks 3 0 4
ranks 5 6 0
detours 0
method order
order 1 2 3 5 6 7
end
`

const pair = `boomgate-bundle 1
network 1
router a
router b
channel 0 1 1 1
terminal 0 0 0 a
terminal 1 0 1 b
way 1
way 0
rule 0
rule 1
header 1 0 0 0
from 0 0
route 0 0 1 1
method order
order 0
end
`

func checkText(t *testing.T, text string) answer {
	t.Helper()
	return run(t, verifiedCheck(t, testenv.File(t, "proof.bundle", text)))
}

func TestABundleReadsAlikeHoweverItIsSaved(t *testing.T) {
	for _, clean := range []string{triangle, pair} {
		want := checkText(t, clean)
		want.want(t, holds, "holds: deadlock-free")
		for name, text := range map[string]string{
			"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
			"CR":              strings.ReplaceAll(clean, "\n", "\r"),
			"byte order mark": "\ufeff" + clean,
			"no last newline": strings.TrimSpace(clean),
			"tabs":            strings.ReplaceAll(clean, " ", " \t"),
			"blank lines":     strings.ReplaceAll(clean, "\n", " \n\t\n "),
		} {
			if got := checkText(t, text); got != want {
				t.Errorf("%s: %v, want %v", name, got, want)
			}
		}
	}
}

func TestARefusalNamesTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ text, old, new, want string }{
		{text: "", want: ":1: the file is empty"},
		{text: "\xff\xfeb\x00", want: ":1: the file is in UTF-16"},
		{text: "\x1f\x8b\x08", want: ":1: the file is compressed"},
		{text: triangle, old: "bundle 1", new: "bundle 2", want: ":1: this program reads version 1"},
		{text: triangle, old: "mesh 3", new: "mesh 2049", want: `:2: the count of routers is "2049"`},
		{text: triangle, old: "3 0 4", new: "3 0", want: ":4: expected 3 ranks, but found 2"},
		{text: triangle, old: "3 0 4", new: "3 1 4", want: ":4: the channel 1→1 does not join"},
		{text: triangle, old: "3 0 4", new: "3 0 4294967296", want: ":4: the rank is"},
		{text: triangle, old: "end\n", want: ":9: the file is cut off"},
		{text: triangle + "end", want: `:10: expected nothing after "end"`},
		{text: strings.ReplaceAll(triangle, "\n", "\r\n"), old: "s 0\r", new: "s\r", want: ":6: expected a number"},
		{text: pair, old: "terminal 1 0", new: "terminal 1 1", want: ":7: port 1 of router 1 has two cables"},
		{text: pair, old: "way 1\n", new: "way 1\nopens\n", want: `:9: a line "opens" needs a plan`},
		{text: pair, old: "rule 1", new: "rule 2", want: ":11: there is no way 2"},
		{text: pair, old: "route 0 0 1 1", new: "route 1 1 0 0", want: ":14: the routers must be in rising order"},
		{text: pair, old: "method order", new: "\x1b[2J", want: `:15: expected a line "method", but found "\x1b[2J"`},
	} {
		checkText(t, strings.Replace(c.text, c.old, c.new, 1)).want(t, malformed, "proof.bundle"+c.want)
	}
}

func TestAnAnswerSaysHowFarItReaches(t *testing.T) {
	checkText(t, triangle).want(t, holds, "traffic  all pairs of the 3 working routers")

	withRemarks := strings.Replace(pair, "network 1", "covers one \x1b[2J flow\nassumes it rains\nnetwork 1", 1)
	checkText(t, withRemarks).want(t, holds,
		"traffic  only the flows that the bundle lists: 1, among 2 terminals, without replies\n",
		"remarks  it covers one ?[2J flow\n",
		"remarks  it assumes that it rains\n")

	withQueues := strings.NewReplacer("network 1", "network 1 queues", "order 0", "order 0 1 2").Replace(pair)
	checkText(t, withQueues).want(t, holds, "apart from the others and with a lane of its own")
	checkText(t, strings.Replace(pair, "method order", "method drain", 1)).want(t, holds, "livelock is not excluded")
}

// With this group, the link back closes a cycle that no unicast packet takes.
func TestAnOrderCoversTheCopiesOfAGroup(t *testing.T) {
	withGroup := strings.NewReplacer(
		"terminal 0", "channel 1 1 0 1\nterminal 0",
		"rule 0\nrule 1\n", "way 0 1\nrule 0\nrule 1\nrule 2\ngroup 7\nfrom 0 0\nroute 0 0 1 RULE\n",
		"order 0", "order 0 1",
	).Replace(pair)
	checkText(t, strings.Replace(withGroup, "RULE", "1", 1)).want(t, holds, "under cut-through", "not checked")
	checkText(t, strings.Replace(withGroup, "RULE", "2", 1)).want(t, doesNotHold, "a group", "backwards")
}

func TestAPacketMustFitThePlan(t *testing.T) {
	planned := strings.NewReplacer(
		"network 1", "network 1 queues",
		"header 1 0 0 0", "header 1 0 0 4",
		"method order\norder 0", "plan 4 8 cut-through\nmethod order\norder 0 1 2",
	).Replace(pair)
	checkText(t, planned).want(t, holds, "a longest packet of 4, buffers of 8 flits")
	checkText(t, strings.Replace(planned, "plan 4", "plan 3", 1)).want(t, doesNotHold, "more flits than the OFC plan")
}

func TestAMethodWithoutATheoremIsNamed(t *testing.T) {
	checkText(t, strings.Replace(pair, "method order", "method bubble", 1)).want(t, notProved, `"bubble"`)
}

func TestWhatIsNoBundleExitsWith2(t *testing.T) {
	folder := t.TempDir()
	huge := testenv.File(t, "huge.bundle", triangle)
	if err := os.Truncate(huge, 1<<30+1); err != nil {
		t.Fatal(err)
	}

	run(t, verifiedCheck(t, huge)).want(t, malformed, "larger than the limit of 1024 MiB")
	run(t, verifiedCheck(t, folder)).want(t, malformed, "a folder")
	run(t, verifiedCheck(t, filepath.Join(folder, "\x1b[2J"))).want(t, malformed, "?[2J: there is no such file")
	for _, args := range [][]string{nil, {"--json", huge}, {"a", "b", "c"}} {
		run(t, verifiedCheck(t, args...)).want(t, malformed, "usage:")
	}
	run(t, verifiedCheck(t, "--help")).want(t, 0, "usage:")
}

func TestABundleMayComeThroughAPipe(t *testing.T) {
	if _, err := os.Stat("/dev/stdin"); err != nil {
		testenv.Missing(t, "there is no /dev/stdin")
	}
	cmd := verifiedCheck(t, "/dev/stdin")
	cmd.Stdin = strings.NewReader(strings.Repeat("\n", 200_000) + triangle)
	run(t, cmd).want(t, holds)
}
