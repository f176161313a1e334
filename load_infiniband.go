package boomgate

import (
	"context"
	"strings"

	"github.com/boomgate/boomgate/internal/infiniband"
	"github.com/boomgate/boomgate/verify"
)

func init() { addFamily(family{stage: 20, claims: isInfiniBand, load: loadInfiniBand}) }

func isInfiniBand(in input) bool { return infiniband.Recognize(in.Name, in.Head) != "" }

func loadInfiniBand(ctx context.Context, d *Design, inputs []input) error {
	if err := d.refuseSecond(inputs[0].Name); err != nil {
		return err
	}
	var files []infiniband.File
	for _, in := range inputs {
		kind := infiniband.Recognize(in.Name, in.Head)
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
	var missing, supply []string
	for _, gap := range subnet.Gaps {
		if gap.Proof && r.Verdict == verify.DeadlockFree || gap.Loop && r.Verdict == verify.Deadlock {
			missing, supply = append(missing, gap.Missing), append(supply, gap.Supply)
		}
	}
	switch {
	case len(missing) > 0:
		found := "no credit loop was found, but "
		if r.Verdict == verify.Deadlock {
			found = "there is a credit loop under the assumptions below, but "
		}
		r.Verdict, r.Reason, r.Advice = verify.Undecided, found+strings.Join(missing, "; and "), supply
	case r.Verdict == verify.Deadlock && subnet.OneLane:
		r.Advice = append(r.Advice, "If the routing engine uses several lanes (lash, dfsssp, torus-2QoS, nue), add the path SLs and the SL-to-VL maps.")
	}
}
