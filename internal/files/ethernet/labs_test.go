package ethernet_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify"
)

// The labs are those of Cumulus Linux in netenglabs/suzieq.
func TestPublicLabs(t *testing.T) {
	cases := []struct {
		lab, subnets, fail string
		want               verify.Verdict
		paths              int64
	}{
		{lab: "single-attach-bgp", want: verify.DeadlockFree, paths: 12},
		{lab: "single-attach-ospf", want: verify.DeadlockFree, paths: 12},
		{lab: "dual-attach-ospf", want: verify.DeadlockFree, paths: 12},
		{lab: "dual-attach-ospf", fail: "leaf01", want: verify.DeadlockFree, paths: 12},
		{lab: "dual-attach-bgp", subnets: "172.16.0.0/16", want: verify.DeadlockFree, paths: 12},
		{lab: "dual-attach-bgp", subnets: "172.16.0.0/16", fail: "leaf01-spine01", want: verify.DeadlockFree, paths: 12},
		{lab: "single-attach-evpn-distributed", want: verify.DeadlockFree, paths: 30},
		{lab: "single-attach-evpn-distributed", subnets: "10.0.0.8/29", want: verify.DeadlockFree, paths: 12},
		{lab: "dual-attach-evpn-centralized", want: verify.Undecided},
		{lab: "dual-attach-evpn-centralized", subnets: "10.0.0.8/29", want: verify.DeadlockFree, paths: 12},
	}
	for _, c := range cases {
		opt := files.Options{Subnets: strings.Fields(c.subnets), Fail: strings.Fields(c.fail)}
		loader := assemble.Loader{Reader: files.Reader{Options: opt}}
		d, err := loader.Load(t.Context(), []string{testenv.Shared(t, "ethernet", "public", c.lab)})
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		r, err := verify.Routing(t.Context(), d.Routes, verify.Options{})
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		if r.Verdict != c.want || r.Paths != c.paths {
			t.Errorf("%+v: got %s on %d paths: %s", c, r.Verdict, r.Paths, r.Reason)
		}
	}
}
