package fib_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/fib"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// FuzzLookup checks the laws that callers rely on, for switches that no kernel need accept.
func FuzzLookup(f *testing.F) {
	for seed := range byte(200) {
		data := make([]byte, 400)
		rand.NewChaCha8([32]byte{seed}).Read(data)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doubtful := newSubject(data, keepCondition)
		settled := []*subject{newSubject(data, meetCondition), newSubject(data, missCondition)}
		for _, prefixes := range nested {
			for i, to := range prefixes {
				for _, in := range devs {
					p := packet{from: prefixes[(i+len(data))%len(prefixes)], to: to, in: in}
					doubtful.check(t, p, settled)
				}
			}
		}
	})
}

type packet struct {
	from, to netip.Prefix
	in       string
}

type subject struct {
	sw    *switchfile.Switch
	table *fib.FIB
	used  fib.Answer
}

func newSubject(data []byte, settle func(*switchfile.Rule)) *subject {
	c := choices(data)
	sw := c.newSwitch(settle)
	return &subject{sw: sw, table: fib.New(sw)}
}

func (s *subject) lookUp(answer *fib.Answer, p packet) []fib.Outcome {
	s.table.Lookup(answer, &fib.Packet{From: p.from, To: fib.Locate(s.sw.Prefixes, p.to), In: p.in})
	return answer.Outcomes
}

func (s *subject) check(t *testing.T, p packet, settled []*subject) {
	var answer fib.Answer
	outcomes := s.lookUp(&answer, p)
	if len(outcomes) == 0 || len(outcomes) > 1 && answer.Doubt == "" {
		t.Fatalf("%v: %+v", p, answer)
	}
	for i, o := range outcomes {
		if slices.Contains(outcomes[:i], o) || o.Kind == fib.Routed && !s.isFor(o.Route, p) {
			t.Fatalf("%v: outcome %d of %+v", p, i, answer)
		}
	}

	alike := packet{from: highAddress(p.from), to: highAddress(p.to), in: s.table.Entrance(p.in)}
	if others := s.lookUp(&s.used, alike); !slices.Equal(others, outcomes) {
		t.Fatalf("%v has %+v, but %v has %+v", p, outcomes, alike, others)
	}

	// Whichever way the conditions go that the files do not settle, the outcome has been foreseen.
	for _, other := range settled {
		for _, o := range other.lookUp(&other.used, p) {
			if !slices.Contains(outcomes, o) {
				t.Fatalf("%v: %+v lacks %+v", p, outcomes, o)
			}
		}
	}
}

func (s *subject) isFor(place int32, p packet) bool {
	route := s.sw.Routes[place]
	action := &s.sw.Actions[route.Action]
	isForSource := !action.From.IsValid() || fib.Contains(action.From, p.from)
	isTrusted := action.Unknown == "" && action.Chip != switchfile.NotInChip
	return fib.Contains(s.sw.Prefixes.All[route.Prefix], p.to) && isForSource && isTrusted &&
		action.Type != switchfile.Throw
}

// highAddress lies in none of the longer prefixes of nested.
func highAddress(p netip.Prefix) netip.Prefix {
	bytes := p.Addr().AsSlice()
	bytes[p.Bits()/8] = 0xff
	last, _ := netip.AddrFromSlice(bytes)
	return netip.PrefixFrom(last, last.BitLen())
}

func keepCondition(*switchfile.Rule)   {}
func meetCondition(r *switchfile.Rule) { r.OtherCondition = "" }

func missCondition(r *switchfile.Rule) {
	r.OtherCondition = ""
	r.IsDetached = true
}
