package ethernet

import "testing"

func TestNeighboursMayShareAnASUnlessARouteCountsTheirHop(t *testing.T) {
	triangle := sketch{cables: "a-b b-c c-a", racks: "a b"}
	// Under internal BGP between a and b, the paths from c through either are equally long.
	const byBoth = " proto bgp metric 20\n" +
		"\tnexthop via inet6 fe80::1 dev swp-a weight 1\n\tnexthop via inet6 fe80::1 dev swp-b weight 1\n"
	internal := together(remove("c/route.txt"), add("c/route.txt", "10.0.0.0/24"+byBoth, "10.0.1.0/24"+byBoth))

	cases := []struct {
		name     string
		fabric   sketch
		change   edit
		mayShare bool
	}{
		{name: "a third switch shuns the hop", fabric: triangle},
		{name: "a third switch takes it as it takes others", fabric: ringOfSix},
		{name: "a third switch takes it as if it were none", fabric: triangle, change: internal, mayShare: true},
		{name: "no third switch has a choice", fabric: line, mayShare: true},
	}
	for _, c := range cases {
		shown := readFolders(t, c.fabric.folders(), Options{}, c.change).whatIf.shown()
		if got := shown.mayShareAS(0, 1); got != c.mayShare {
			t.Errorf("%s: mayShareAS is %t", c.name, got)
		}
	}
}
