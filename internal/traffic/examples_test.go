package traffic_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

func TestTheExamplesDeadlockWithoutWhatMakesThemSafe(t *testing.T) {
	for _, tc := range []struct{ file, change, old, replacement string }{
		{file: "chi.csv", change: "no sinks", old: `,yes,,1`, replacement: ",,,1"},
		{file: "chi.csv", change: "retries among the requests", old: `(RetryAck,\*,sender),RSP`, replacement: "$1,REQ"},
		{file: "tilelink.csv", change: "no lane of its own for E", old: `,4 5-6`, replacement: ",5-6"},
	} {
		text, err := os.ReadFile(testenv.Path("examples/" + tc.file))
		if err != nil {
			t.Fatal(err)
		}
		example := design{network: "mesh:4x4", traffic: string(text)}
		if r := example.verified(t, ""); r.Verdict != verify.DeadlockFree {
			t.Errorf("%s is %s", tc.file, r.Verdict)
		}

		example.traffic = regexp.MustCompile(tc.old).ReplaceAllString(example.traffic, tc.replacement)
		if r := example.verified(t, ""); r.Verdict != verify.Deadlock {
			t.Errorf("%s with %s is %s", tc.file, tc.change, r.Verdict)
		}
	}
}
