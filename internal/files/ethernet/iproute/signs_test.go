package iproute

import "testing"

func TestSigns(t *testing.T) {
	for text, want := range map[string]string{
		sample(t, "route.txt"):            "ip route",
		sample(t, "route-pretty.json"):    "ip route, as JSON",
		sample(t, "rule.txt"):             "ip rule",
		sample(t, "rule.json"):            "ip rule, as JSON",
		sample(t, "nexthop.txt"):          "ip nexthop",
		sample(t, "nexthop.json"):         "ip nexthop, as JSON",
		sample(t, "link-oneline.txt"):     "ip link",
		sample(t, "link-details.json"):    "ip link, as JSON",
		sample(t, "address-oneline.txt"):  "ip address",
		sample(t, "address-details.json"): "ip address, as JSON",
		`[{"ifname":"a","vlans":[{"vl`:    "bridge vlan, as JSON",
		`{"a":[],"b":[{"vlan":1}]}`:       "bridge vlan, as JSON",

		"# note\nroot@leaf0:~# ip route\ndefault dev a\n":                    "ip route",
		"10.0.0.0/8 \n\tnexthop dev a\n":                                     "ip route",
		"blackhole 10.0.0.0/8\n":                                             "ip route",
		`[] [{"dst":"default","nexthops":[{"gate`:                            "ip route, as JSON",
		`[{"dst":"10.0.0.1","encap":"ip","id":5,"dst":"::","dev":"a"}]`:      "ip route, as JSON",
		`[{"id":1,"encap":"ip","id":5,"dst":"10.0.0.1","dev":"a"}]`:          "ip nexthop, as JSON",
		`[{"priority":0,"src":"all","dst":"::1","nop":null,"protocol":"2"}]`: "ip rule, as JSON",
	} {
		if formats := claimants(text); len(formats) != 1 || formats[0].Kind != want {
			t.Errorf("%.80q is claimed by %v, and not by %s alone", text, formats, want)
		}
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"", "[]", "a b\nb c\n", "10.0.0.1 10.0.0.2\n", "local 10.0.0.1\n", "1 10.0.0.1\n", "id 1\nid 2\n", "0: 1 2 3\n",
		"src,dst\n10.0.0.1,10.0.0.2\n", "default dev\n", "[[0,1],[1,0]]",
		`[{"src":"10.0.0.1","dst":"10.0.0.2","priority":3}]`,
		`[{"id":1,"group":"leaves"}]`,
		`[{"dst":"10.0.0.1","dev":"a","lladdr":"02:00:00:00:00:01","state":["STALE"]}]`,
		`{"format":"boomgate-table","routes":[{"dst":"default","dev":"a"}]}`,
		`{"links":[{"vlan":1,"from":"a"}]}`,
	} {
		if formats := claimants(text); formats != nil || Resembles([]byte(text)) {
			t.Errorf("%q is claimed by %v, or resembles a switch's file", text, formats)
		}
	}
}

func TestDamagedFilesResemble(t *testing.T) {
	for _, name := range []string{"route.txt", "route.json", "rule.txt", "rule.json", "nexthop.txt", "nexthop.json",
		"link.txt", "link.json", "address-colour.txt"} {
		text := "Welcome to the switch\n" + sample(t, name)
		if claimants(text) != nil || !Resembles([]byte(text)) {
			t.Errorf("below a banner, %s is claimed, or resembles nothing", name)
		}
	}
}
