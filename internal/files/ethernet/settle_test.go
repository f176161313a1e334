package ethernet

import (
	"testing"

	"github.com/boomgate/boomgate/verify"
)

func TestAModelThatDiffersFromTheCaptureProvesOnlyIfChosen(t *testing.T) {
	oneUplink := replace("leaf0/route.txt", "\tnexthop via inet6 fe80::21 dev swp3 weight 1\n", "")
	longerPrefix := add("leaf0/route.txt", "172.16.1.128/25 via inet6 fe80::20 dev swp2")
	cases := []struct {
		name    string
		change  edit
		chosen  string
		proof   bool
		verdict verify.Verdict
	}{
		{name: "a shortest path is unused", change: oneUplink, proof: true, verdict: verify.Undecided},
		{name: "part of a subnet is routed apart", change: longerPrefix, proof: true, verdict: verify.Undecided},
		{name: "shortest is chosen", change: oneUplink, chosen: Shortest, verdict: verify.DeadlockFree},
		{name: "up-down is chosen", change: oneUplink, chosen: UpDown, verdict: verify.DeadlockFree},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			healthy := readClos(t, Options{})
			wantProofWithoutGaps(t, healthy.Settled(healthy.Fabric, c.chosen, nil))

			changed := readClos(t, Options{}, c.change)
			model := changed.Settled(changed.Fabric, c.chosen, nil)
			gaps := gapsIn(model)
			const want = "with nothing failed the model differs from the capture in 1 route, such as leaf0's to 172.16.1.0/24"
			if len(gaps) != 1 || gaps[0].Missing != want {
				t.Fatalf("got the gaps %q, want only %q", gaps, want)
			}
			if gap := gaps[0]; gap.WithholdsProof() != c.proof || gap.Loop {
				t.Errorf("Proof is %t and Loop is %t, want %t and false", gap.WithholdsProof(), gap.Loop, c.proof)
			}
			wantVerdict(t, model, c.verdict)

			// The gap is the model's, and must not stay behind in the capture.
			wantProofWithoutGaps(t, changed.Captured(changed.Fabric))
		})
	}
}

func TestAModelKeepsTheGapsOfItsCapture(t *testing.T) {
	capture := readClos(t, Options{}, add("spine0/route.txt", "172.16.9.0/24 via inet6 fe80::11 dev swp2"))
	wantVerdict(t, capture.Settled(capture.Fabric, Shortest, nil), verify.Undecided)
}
