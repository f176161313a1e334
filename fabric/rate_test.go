package fabric

import (
	"fmt"
	"slices"
	"testing"
)

var (
	sdr1 = Rate{Width: 1, Speed: SDR}
	sdr4 = Rate{Width: 4, Speed: SDR}
	edr4 = Rate{Width: 4, Speed: EDR}
	hdr2 = Rate{Width: 2, Speed: HDR}
	hdr4 = Rate{Width: 4, Speed: HDR}
	any4 = Rate{Width: 4}
)

// ratedTree has four leaves with three hosts each, and three spines. Its cables have the usual rate
// unless others names them, as "leaf0-spine1" or "leaf0-host2". A key may also be a switch, for all of its cables.
func ratedTree(t *testing.T, usual Rate, others map[string]Rate) *Fabric {
	const leaves, spines, hosts = 4, 3, 3
	var routers []Router
	for i := range leaves {
		routers = append(routers, Router{Name: fmt.Sprint("leaf", i)})
	}
	for i := range spines {
		routers = append(routers, Router{Name: fmt.Sprint("spine", i)})
	}
	rates := make([][]Rate, len(routers))
	for r := range rates {
		rates[r] = make([]Rate, hosts+spines+1)
	}
	rateOf := func(a, b string) Rate {
		for _, key := range []string{a + "-" + b, a, b} {
			if rate, isOther := others[key]; isOther {
				return rate
			}
		}
		return usual
	}

	var channels []Channel
	var terminals []Terminal
	for leaf := range RouterID(leaves) {
		for i := range Port(hosts) {
			name := fmt.Sprint("host", i)
			terminals = append(terminals, Terminal{Name: name, Router: leaf, Port: i + 1})
			rates[leaf][i+1] = rateOf(routers[leaf].Name, name)
		}
		for i := range spines {
			spine := RouterID(leaves + i)
			up := Port(hosts + 1 + i)
			down := Port(leaf + 1)
			channels = append(channels,
				Channel{From: leaf, FromPort: up, To: spine, ToPort: down},
				Channel{From: spine, FromPort: down, To: leaf, ToPort: up})
			rates[leaf][up] = rateOf(routers[leaf].Name, routers[spine].Name)
			rates[spine][down] = rates[leaf][up]
		}
	}
	f, err := New(routers, channels, terminals)
	if err != nil {
		t.Fatal(err)
	}
	return f.WithRates(rates)
}

func TestSlowCablesAreFaultsAndNotGenerations(t *testing.T) {
	for name, c := range map[string]struct {
		usual  Rate
		others map[string]Rate
		want   []string
	}{
		"one rate": {usual: hdr4},
		"a trunk": {
			usual:  hdr4,
			others: map[string]Rate{"leaf1-spine2": hdr2},
			want:   []string{"leaf1-spine2 2xHDR 4xHDR"},
		},
		"a host": {
			usual:  hdr4,
			others: map[string]Rate{"leaf1-host0": edr4},
			want:   []string{"leaf1-host0 4xEDR 4xHDR"},
		},
		"most trunks of a leaf": {
			usual:  hdr4,
			others: map[string]Rate{"leaf0-spine0": sdr4, "leaf0-spine1": sdr4},
			want:   []string{"leaf0-spine0 4xSDR 4xHDR", "leaf0-spine1 4xSDR 4xHDR"},
		},
		"older hosts":    {usual: hdr4, others: map[string]Rate{"host0": edr4}},
		"an older leaf":  {usual: hdr4, others: map[string]Rate{"leaf0": edr4}},
		"an older spine": {usual: hdr4, others: map[string]Rate{"spine0": edr4}},
		"a newer pair":   {usual: edr4, others: map[string]Rate{"leaf0-spine0": hdr4, "leaf0-host0": hdr4}},
		"a fault on an older leaf": {
			usual:  hdr4,
			others: map[string]Rate{"leaf0": edr4, "leaf0-spine1": sdr4},
			want:   []string{"leaf0-spine1 4xSDR 4xEDR"},
		},
		"an unknown rate":      {usual: hdr4, others: map[string]Rate{"leaf0-spine0": {}, "leaf1-host1": any4}},
		"among unknown speeds": {usual: any4, others: map[string]Rate{"leaf0-spine0": hdr4}},
		"narrow among unknown speeds": {
			usual:  any4,
			others: map[string]Rate{"leaf0-spine0": sdr1},
			want:   []string{"leaf0-spine0 1xSDR 4x???"},
		},
	} {
		var got []string
		for _, slow := range ratedTree(t, c.usual, c.others).SlowCables() {
			got = append(got, fmt.Sprintf("%s-%s %s %s", slow.From, slow.To, slow.Rate, slow.Usual))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCapacitiesGoByRateOnlyWhereTrunksDiffer(t *testing.T) {
	for name, c := range map[string]struct {
		usual, first   Rate
		capacity, unit int64
	}{
		"one rate":        {usual: hdr4, first: hdr4, capacity: 1, unit: 1},
		"the same Gb/s":   {usual: edr4, first: hdr2, capacity: 1, unit: 1},
		"one unknown":     {usual: hdr4, capacity: 1, unit: 1},
		"most unknown":    {usual: any4, first: sdr4, capacity: 1, unit: 1},
		"slower":          {usual: hdr4, first: sdr1, capacity: 2, unit: 200},
		"faster":          {usual: Rate{Width: 4, Speed: FDR}, first: edr4, capacity: 100, unit: 55},
		"narrow, unknown": {usual: any4, first: sdr1, capacity: 2, unit: 8},
	} {
		got := ratedTree(t, c.usual, map[string]Rate{"leaf0-spine0": c.first, "host0": sdr1}).Capacities()
		if got.Of[0] != c.capacity || got.Unit != c.unit || got.Of[1] != c.unit || got.ByRate() != (c.unit > 1) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRatesOutliveDamage(t *testing.T) {
	f := ratedTree(t, hdr4, map[string]Rate{"leaf0-spine1": sdr1})
	left, err := f.Damaged(f.Cable(0))
	if err != nil || left.Capacities().Load(0, 3) != 300 {
		t.Errorf("got %+v, %v", left.Capacities(), err)
	}
	left, err = f.Damaged(f.Cable(1))
	if err != nil || left.Capacities().ByRate() || left.SlowCables() != nil {
		t.Errorf("the slow cable still counts once it has failed: %v", err)
	}
}
