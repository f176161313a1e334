package audit_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/audit"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify/check"
)

const anotherRouting = "the certificate was made for another routing"

func TestACertificateShowsItsVerdictForItsOwnFilesOnly(t *testing.T) {
	designs := map[string]string{
		"deadlock-free": testenv.OneDetour,
		"deadlock":      testenv.Clockwise,
		"broken":        testenv.Lossy,
	}
	for verdict, hops := range designs {
		t.Run(verdict, func(t *testing.T) {
			paths := triangle(t, hops)
			evidence := saved(t, certify(t, paths, files.Options{}))
			f := checked(t, evidence, paths)
			wantShown(t, f, verdict)
			if answer, _ := f.Headline(); answer != "The certificate holds, and shows "+verdict || len(f.Files) != len(paths) {
				t.Errorf("%s, for the files %v", answer, f.Files)
			}

			answer, reason := checked(t, evidence, triangle(t, testenv.Direct)).Headline()
			if answer != "The certificate does not hold" || reason != anotherRouting {
				t.Errorf("for other files: %s: %s", answer, reason)
			}
		})
	}
}

func TestAFalseProofWithTheRightDigestIsRejected(t *testing.T) {
	paths := triangle(t, testenv.Clockwise)
	forged := certify(t, triangle(t, testenv.Direct), files.Options{})
	forged.Subject = certify(t, paths, files.Options{}).Subject
	wantRejected(t, checked(t, saved(t, forged), paths), "goes backwards in the order")
}

func TestAGapInTheFilesOverturnsAProofButNoCycle(t *testing.T) {
	paths := triangle(t, testenv.Direct+testenv.StrayRow)
	proof := certify(t, triangle(t, testenv.Direct), files.Options{})
	if err := proof.SealRouting(t.Context(), read(t, paths, files.Options{}).Routes); err != nil {
		t.Fatal(err)
	}
	wantRejected(t, checked(t, saved(t, proof), paths), overturnedByAGap)

	paths = triangle(t, testenv.Clockwise+testenv.StrayRow)
	wantShown(t, checked(t, saved(t, certify(t, paths, files.Options{})), paths), "deadlock")
}

// This gap belongs to the folder, and the routing knows nothing of it.
func TestAFileOfRepliesThatIsNotReadOverturnsAProof(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(testenv.Path("testdata", "infiniband", "ring6-updn"))); err != nil {
		t.Fatal(err)
	}
	proof := sample("certificate-v1-infiniband.json")
	wantShown(t, checked(t, proof, []string{folder}), "deadlock-free")
	testenv.FileIn(t, folder, "traffic/flows.csv", "src,dst,class,reply\n*,*,one,same\n")
	wantRejected(t, checked(t, proof, []string{folder}), overturnedByAGap)
}

func TestAProofMadeWithoutMulticastMustHoldWithItToo(t *testing.T) {
	for name, opt := range map[string]files.Options{"no options": {}, "a service level": {SL: new(0)}} {
		t.Run(name, func(t *testing.T) {
			safe := saved(t, certify(t, subnet(t, directTables), opt))
			wantShown(t, checked(t, safe, subnetWithTree(t, directTables)), "deadlock-free")
			wantRejected(t, checked(t, safe, subnetWithTree(t, tablesAgainstTheTree)), anotherRouting)

			unsafe := saved(t, certify(t, subnet(t, tablesAgainstTheTree), opt))
			wantShown(t, checked(t, unsafe, subnet(t, tablesAgainstTheTree)), "deadlock-free")
			wantRejected(t, checked(t, unsafe, subnetWithTree(t, tablesAgainstTheTree)), "the buffers have a cycle")
		})
	}
}

func TestACycleFoundWithoutMulticastStandsWithIt(t *testing.T) {
	cycle := saved(t, certify(t, subnet(t, clockwiseTables), files.Options{}))
	wantShown(t, checked(t, cycle, subnetWithTree(t, clockwiseTables)), "deadlock")
}

func TestEvidenceMadeWithMulticastNeedsItsTables(t *testing.T) {
	paths := subnetWithTree(t, tablesAgainstTheTree)
	cycle := saved(t, certify(t, paths, files.Options{}))
	wantShown(t, checked(t, cycle, paths), "deadlock")
	wantRefused(t, cycle, subnet(t, tablesAgainstTheTree), files.Options{}, "multicast")
}

func TestAProofThatLeavesMulticastOutSaysSo(t *testing.T) {
	paths := subnetWithTree(t, tablesAgainstTheTree)
	f := checked(t, saved(t, certify(t, paths, files.Options{UnicastOnly: true})), paths)
	wantShown(t, f, "deadlock-free")
	if _, leftOut, _ := strings.Cut(f.Reason, "; not "); !strings.Contains(leftOut, "multicast") {
		t.Errorf("the reason is %q", f.Reason)
	}
}

func TestTheFilesAreReadUnderTheOptionsOfTheCertificate(t *testing.T) {
	// Without the cable that it names, the table loses packets.
	paths := triangle(t, testenv.Direct)
	evidence := saved(t, certify(t, paths, files.Options{Fail: []string{"a-b"}}))
	wantShown(t, checked(t, evidence, paths), "broken")
}

func TestAProofDoesNotCoverAFailureThatTheReaderAdds(t *testing.T) {
	const throughC = testenv.HopsHeader + "a,*,,c\nb,*,,c\nc,a,,a\nc,b,,b\n"
	paths := triangle(t, throughC)
	for _, failed := range [][]string{nil, {"a-b"}} {
		evidence := saved(t, certify(t, paths, files.Options{Fail: failed}))
		for _, given := range [][]string{{"b-c"}, {"a-b", "b-c"}} {
			loader := assemble.Loader{Reader: files.Reader{Options: files.Options{Fail: given}}}
			f, err := audit.Check(t.Context(), evidence, paths, loader)
			if err != nil {
				t.Fatal(err)
			}
			wantRejected(t, f, anotherRouting)
		}
	}
}

func TestTheReaderMayNameAnotherScriptThanTheCertificateDoes(t *testing.T) {
	const straight = "def route(at, dst, packet):\n    return [hop(dst)]\n"
	network := triangle(t, testenv.Direct)[:1]
	first := testenv.File(t, "first.star", straight)
	evidence := saved(t, certify(t, network, files.Options{Routing: first}))
	moved := filepath.Join(t.TempDir(), "moved.star")
	if err := os.Rename(first, moved); err != nil {
		t.Fatal(err)
	}
	wantRefused(t, evidence, network, files.Options{}, "first.star")

	loader := assemble.Loader{Reader: files.Reader{Options: files.Options{Routing: moved}}}
	f, err := audit.Check(t.Context(), evidence, network, loader)
	if err != nil {
		t.Fatal(err)
	}
	wantShown(t, f, "deadlock-free")
	if !slices.Contains(f.Assumptions, "the routes are those of "+moved) {
		t.Errorf("it assumes %q", f.Assumptions)
	}
}

func TestAFindingStatesWhatItsArgumentAssumes(t *testing.T) {
	networks := testenv.Path("testdata", "networks")
	paths := []string{filepath.Join(networks, "mesh3x3.edges"), filepath.Join(networks, "mesh3x3-escape.csv")}
	f := checked(t, sample("certificate-v1-escape.json"), paths)
	wantShown(t, f, "deadlock-free")
	if !slices.Contains(f.Assumptions, "under wormhole flow control, a buffer holds flits of one packet at a time") {
		t.Errorf("it assumes %q", f.Assumptions)
	}
}

func TestAFloorIsReportedOnlyIfItHolds(t *testing.T) {
	paths := triangle(t, testenv.Direct)
	c := certify(t, paths, files.Options{})
	// Twelve from a to b need one channel each, and there are six channels.
	c.Floor = &check.Floor{Load: 2, Weights: []int64{1, 1, 1, 1, 1, 1}, Traffic: [][3]int64{{0, 1, 12}}, Unit: 0.25}
	f := checked(t, saved(t, c), paths)
	if f.LoadFloor != 2 || !strings.HasSuffix(f.Reason, "a load of 0.5 from the traffic that the certificate lists") {
		t.Errorf("got %+v", f)
	}

	c.Floor.Load++
	f = checked(t, saved(t, c), paths)
	wantRejected(t, f, "its argument shows only 2")
	if f.LoadFloor != 0 {
		t.Errorf("a floor of %d is reported", f.LoadFloor)
	}
}

func TestARefutationStandsAlone(t *testing.T) {
	evidence := sample("refutation-v1.json")
	if f := checked(t, evidence, nil); !f.Holds || f.Evidence != "refutation" {
		t.Errorf("got %+v", f)
	}
	wantRefused(t, evidence, []string{"ring:4"}, files.Options{}, "stands alone: leave out ring:4")
	wantRefused(t, evidence, nil, files.Options{Lanes: 2}, "stands alone: leave out the ‹options›")
}

func TestARefutationOfAnotherQuestionIsRejected(t *testing.T) {
	text, err := os.ReadFile(sample("refutation-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	forged := strings.Replace(string(text), `"routers":5`, `"routers":6`, 1)
	wantRejected(t, checked(t, testenv.File(t, "refutation.json", forged), nil), "a proof of another formula")
}

func TestBadInputIsAnErrorAndNoAnswer(t *testing.T) {
	paths := triangle(t, testenv.Direct)
	proof := certify(t, paths, files.Options{})
	fromTheFuture := *proof
	fromTheFuture.Reading = json.RawMessage(`{"teleport": true}`)
	for _, c := range []struct {
		name, evidence string
		paths          []string
		message        string
	}{
		{name: "no such file", evidence: filepath.Join(t.TempDir(), "absent.json"), paths: paths, message: "absent.json"},
		{name: "routes for evidence", evidence: paths[1], paths: paths, message: "neither a certificate nor a refutation"},
		{
			name:     "a cut file",
			evidence: testenv.File(t, "cut.json", textOf(t, proof.Write)[:90]),
			paths:    paths,
			message:  "cut.json",
		},
		{name: "no design", evidence: saved(t, proof), message: "is a certificate: name the files that it was made for"},
		{name: "no routes", evidence: saved(t, proof), paths: paths[:1], message: "a topology without routes"},
		{
			name:     "damaged routes",
			evidence: saved(t, proof),
			paths:    triangle(t, testenv.Direct+"z,a,,a\n"),
			message:  "hops.csv",
		},
		{name: "an unknown option", evidence: saved(t, &fromTheFuture), paths: paths, message: `"reading" is damaged`},
	} {
		t.Run(c.name, func(t *testing.T) { wantRefused(t, c.evidence, c.paths, files.Options{}, c.message) })
	}
}

func TestAnInterruptedCheckGivesNoAnswer(t *testing.T) {
	paths := triangle(t, testenv.Direct)
	evidence := saved(t, certify(t, paths, files.Options{}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if f, err := audit.Check(ctx, evidence, paths, assemble.Loader{}); f != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestAFindingSaysWhenTheImageIsNotWhatWasMeant(t *testing.T) {
	written := func(hops, name string) string {
		design := read(t, triangle(t, hops), files.Options{})
		write := func(w io.Writer) error {
			return (&files.Output{Routes: design.Routes}).Write(w, files.WriteOptions{Format: files.FormatOf(name)})
		}
		return testenv.File(t, name, textOf(t, write))
	}
	meant := written(testenv.Direct, "routes.json")
	for hops, differs := range map[string]bool{testenv.Direct: false, testenv.OneDetour: true} {
		paths := []string{meant, written(hops, "image.memh")}
		f := checked(t, saved(t, certify(t, paths, files.Options{})), paths)
		wantShown(t, f, "deadlock-free")
		if strings.Contains(f.Reason, "not what was meant") != differs {
			t.Errorf("the reason is %q", f.Reason)
		}
	}
}
