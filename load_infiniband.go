package boomgate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/infiniband"
	"github.com/boomgate/boomgate/verify"
)

func kindOfDump(in input) infiniband.Kind { return infiniband.Recognize(in.Name, in.Head) }

func isInfiniBand(in input) bool { return kindOfDump(in) != "" }

// isSimulatorInput picks out a file for ibsim. It may be a copy of a real
// topology, to which the simulated subnet has given other GUIDs and LIDs.
func isSimulatorInput(in input) bool {
	return !in.named && filepath.Ext(in.Name) == ".net" && kindOfDump(in).IsTopology()
}

func loadInfiniBand(ctx context.Context, d *Design, inputs []input) error {
	if err := d.refuseSecond(inputs[0].Name); err != nil {
		return err
	}
	var files []infiniband.File
	hasDump := slices.ContainsFunc(inputs, func(in input) bool { return !isSimulatorInput(in) && kindOfDump(in).IsTopology() })
	for _, in := range inputs {
		if hasDump && isSimulatorInput(in) {
			d.PassedOver = append(d.PassedOver, in.Name)
			continue
		}
		kind := kindOfDump(in)
		files = append(files, infiniband.File{Name: in.Name, Kind: kind, Read: in.Read})
		d.used(in.Name, string(kind))
	}
	opt := d.reading
	subnet, err := infiniband.Read(ctx, files, infiniband.Options{SwitchLIDs: opt.SwitchLIDs, Multicast: opt.Multicast,
		IgnoreAbsent: opt.IgnoreAbsent, LMC: opt.LMC, SL: opt.SL, MulticastSL: opt.MulticastSL, SLToVL: opt.SLToVL})
	if err != nil {
		return err
	}
	d.Fabric, d.assumptions = subnet.Fabric, subnet.Assumptions
	if subnet.Tables != nil {
		d.Routing, d.covers = subnet.Tables, subnet.Covers
		d.qualify = func(r *verify.Result) { qualifySubnet(r, subnet) }
	}
	return nil
}

// qualifySubnet withdraws a verdict that a fact missing from the files could overturn.
func qualifySubnet(r *verify.Result, subnet *infiniband.Subnet) {
	var missing []string
	for _, gap := range subnet.Gaps {
		decisive := gap.Proof && r.Verdict == verify.DeadlockFree || gap.Loop && r.Verdict == verify.Deadlock
		if decisive {
			missing, r.Assumptions = append(missing, gap.Missing), append(r.Assumptions, gap.Assumed)
		} else {
			r.Assumptions = append(r.Assumptions, gap.Assumed+", as "+gap.Missing)
		}
		if decisive || r.Verdict != verify.DeadlockFree {
			r.Advice = append(r.Advice, gap.Supply)
		}
	}
	switch {
	case len(missing) > 0 && r.Verdict == verify.Deadlock:
		r.Verdict, r.Reason = verify.Undecided, "there may be a credit loop: "+strings.Join(missing, "; ")
	case len(missing) > 0:
		r.Verdict, r.Reason = verify.Undecided, "no credit loop was found, but "+strings.Join(missing, "; ")
	case r.Verdict == verify.Broken:
		r.Advice = append(r.Advice, "If the tables and the topology were taken at one time, mend these entries, or have the subnet manager route again.")
	case r.Verdict == verify.Deadlock && subnet.OneLane:
		r.Advice = append(r.Advice, "If the routing engine uses several lanes (lash, dfsssp, torus-2QoS, nue), add the path SLs and the SL-to-VL maps.",
			"Otherwise choose another engine, or compute loop-free tables with `boomgate route`.")
	}
}
