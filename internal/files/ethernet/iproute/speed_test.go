package iproute

import (
	"fmt"
	"strings"
	"testing"
)

// textTable and jsonTable are the same routes of a leaf, which take turns among some groups of hops.
func textTable(routes, hops, groups int) string {
	var text strings.Builder
	for route := range routes {
		group := route % groups
		fmt.Fprintf(&text, "172.%d.%d.0/24 nhid %d proto bgp metric 20 \n", 16+route/256, route%256, 100+group)
		for hop := range hops {
			port := portOf(group, hop)
			fmt.Fprintf(&text, "\tnexthop via 10.1.%d.1 dev swp%d weight 1 \n", port, port)
		}
	}
	return text.String()
}

func jsonTable(routes, hops, groups int) string {
	var items []string
	for route := range routes {
		group := route % groups
		var list []string
		for hop := range hops {
			port := portOf(group, hop)
			list = append(list, fmt.Sprintf(`{"gateway":"10.1.%d.1","dev":"swp%d","weight":1,"flags":[]}`, port, port))
		}
		items = append(items, fmt.Sprintf(`{"dst":"172.%d.%d.0/24","nhid":%d,"protocol":"bgp","metric":20,`+
			`"flags":[],"nexthops":[%s]}`, 16+route/256, route%256, 100+group, strings.Join(list, ",")))
	}
	return "[" + strings.Join(items, ",") + "]\n"
}

// portOf gives each group other ports.
func portOf(group, hop int) int { return 2*hop + group>>hop&1 }

func TestLargeTablesReadAlike(t *testing.T) {
	const routes = maxRemembered + 100
	text := readFiles(t, textTable(routes, 2, routes))
	wantSameRoutes(t, "as JSON", readFiles(t, jsonTable(routes, 2, routes)), showRoutes(text))
	if len(text.Routes) != routes || len(text.Actions) != 4 {
		t.Errorf("there are %d routes with %d actions", len(text.Routes), len(text.Actions))
	}
}

// BenchmarkRoutes reads one switch of a large Clos. At worst no two routes have the same hops.
func BenchmarkRoutes(b *testing.B) {
	const routes, hops = 2048, 16
	run := func(name string, read reader, text string) {
		b.Run(name, func(b *testing.B) {
			file := newScratch(b).save(b, text)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if err := read(newSwitch(), file); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, groups := range []int{1, 32, routes} {
		run(fmt.Sprint("text/groups=", groups), readRouteText, textTable(routes, hops, groups))
		run(fmt.Sprint("JSON/groups=", groups), readRouteJSON, jsonTable(routes, hops, groups))
	}
}
