package iproute

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

var kindNames = strings.NewReplacer("Kind=1", "Loopback", "Kind=2", "Bond", "Kind=3", "Bridge", "Kind=4", "VLAN",
	"Kind=5", "Alias", "Kind=6", "VRF", "Kind=7", "Tunnel", "Kind=8", "Foreign")

func showLinks(sw *switchfile.Switch) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(sw.Links)) {
		lines = append(lines, strings.TrimSpace(name+" "+kindNames.Replace(fieldsSet(sw.Links[name]))))
	}
	return strings.Join(lines, "\n")
}

func TestFormsOfLinksReadAlike(t *testing.T) {
	wantAlike(t, showLinks, "link.txt", "link.json")
	wantAlike(t, showLinks, "link-details.txt", "link-details.json", "link-oneline.txt")
	wantAlike(t, showLinks, "address-colour.txt", "address.json")
	wantAlike(t, showLinks, "address-details.txt", "address-details.json")
}

func TestFilesOfLinksAddUp(t *testing.T) {
	want := showLinks(readFiles(t, sample(t, "address-details.json")))
	for _, other := range []string{"address-colour.txt", "address.json", "address-oneline.txt", "address-details.txt"} {
		details := sample(t, "link-details.txt")
		for _, texts := range [][]string{{details, sample(t, other)}, {sample(t, other), details, sample(t, other)}} {
			if got := showLinks(readFiles(t, texts...)); got != want {
				t.Errorf("with %s the links are\n%s\nand not\n%s", other, got, want)
			}
		}
	}
}

// textLink and linkItem are the interface "a", which is up and lies on "p".
func textLink(details string) string {
	return "2: a@p: <UP> mtu 1500\n    link/ether 02:00:00:00:00:01 promiscuity 0\n    " + details
}

func linkItem(kind, details string) string {
	return `{"ifname":"a","link":"p","flags":["UP"],` +
		`"linkinfo":{"info_kind":"` + kind + `","info_data":{` + details + `}}}`
}

func TestKindsOfLinks(t *testing.T) {
	testReadings(t, readLinkText, readLinkJSON, showLinks, []reading{
		{textLink("bond mode 802.3ad min_links 2"), linkItem("bond", `"min_links":2`), "a Bond MinLinks=2"},
		{textLink("team"), linkItem("team", ""), "a Bond HidesMinLinks"},
		{textLink("bridge vlan_filtering 1"), linkItem("bridge", `"vlan_filtering":1`), "a Bridge MayFilter"},
		{textLink("bridge vlan_filtering 0"), linkItem("bridge", `"vlan_filtering":0`), "a Bridge"},
		{textLink("bridge"), linkItem("bridge", ""), "a Bridge MayFilter"},
		{textLink("vlan protocol 802.1Q id 7 <REORDER_HDR>"), linkItem("vlan", `"id":7`), "a VLAN Parent=p VLAN=7"},
		{textLink("ipvlan  mode l2"), linkItem("macvlan", ""), "a Alias Parent=p"},
		{textLink("vrf table 254"), linkItem("vrf", `"table":254`), "a VRF Table=main"},
		{textLink("vxlan id 7 remote fc00::2 local fc00::1"),
			linkItem("vxlan", `"id":7,"remote6":"fc00::2","local6":"fc00::1"`),
			"a Tunnel Local=fc00::1 Remote=fc00::2 VNI=7"},
		{textLink("gre remote 239.1.1.1 local any"), linkItem("ip6tnl", `"remote":"::","local":"any"`), "a Tunnel"},
		{textLink("dummy"), linkItem("dummy", ""), "a Loopback"},
		{textLink("veth"), linkItem("tun", ""), "a"},
		{textLink("openvswitch"), linkItem("odd", ""), "a Foreign"},
		{textLink("alias vlan id 7\n    RX: bytes\n    0"), "", "a"},
		{"2: a@if7: <UP>\n    vlan id 7", `{"ifname":"a","link_index":7,"linkinfo":{"info_kind":"vlan"}}`, "a Foreign"},
	})
}

func TestKindsWithoutDetails(t *testing.T) {
	testReadings(t, readLinkText, readLinkJSON, showLinks, []reading{
		{"1: a: <LOOPBACK,UP>", `{},{"ifname":"a","flags":["LOOPBACK","UP"]}`, "a Loopback"},
		{"1: a: <UP> master b\n2: b: <MASTER,UP>", "", "a Master=b\nb Bond"},
		{"1: a: <UP> master b\n2: b: <NOARP,MASTER,UP>", "", "a Master=b\nb VRF"},
		{"1: a: <UP> master b\n2: b: <UP>", `{"ifname":"a","master":"b"}`, "a Master=b\nb Bridge MayFilter"},
		{"1: a: <UP> master PortChannel1", "", "PortChannel1 Bond HidesMinLinks\na Master=PortChannel1"},
		{"1: a: <UP> master ovs-system", "", "a Master=ovs-system\novs-system Foreign"},
		{"1: a.7@a: <UP>\n2: a: <UP>\n3: Vlan9@a: <UP>\n4: a.9999@a: <UP>\n5: b@a: <UP>\n6: c.7@c: <UP>", "",
			"Vlan9 VLAN Parent=a VLAN=9\na\na.7 VLAN Parent=a VLAN=7\na.9999 VLAN Parent=a\nb\nc.7"},
		{"1: a.7@a: <UP>\n    veth\n2: a: <UP>", "", "a\na.7"},
		{"1: a@NONE: <UP>\n    link/gre 10.0.0.1 peer 10.0.0.2", `{"ifname":"a","link":null,"link_type":"gre"}`,
			"a Tunnel"},
	})
}

func TestStatesOfLinks(t *testing.T) {
	member := func(kind, details string) string {
		return `{"ifname":"a","master":"b",` +
			`"linkinfo":{"info_slave_kind":"` + kind + `","info_slave_data":{` + details + `}}}`
	}
	const head = "1: a: <UP> master b\n    "
	testReadings(t, readLinkText, readLinkJSON, showLinks, []reading{
		{"1: a: <>", `{"ifname":"a","flags":[]}`, "a IsDown"},
		{"1: a: <NO-CARRIER,UP>", `{"ifname":"a","flags":["NO-CARRIER","UP"]}`, "a IsDown"},
		{"1: a: <UP> state LOWERLAYERDOWN", `{"ifname":"a","operstate":"NOTPRESENT"}`, "a IsDown"},
		{"1: a: <UP> state UNKNOWN", `{"ifname":"a","operstate":"UNKNOWN"}`, "a"},
		{"1: a: <UP>\n    link/ether 02:00:00:00:00:01 protodown on", `{"ifname":"a","proto_down":true}`, "a IsDown"},
		{head + "bond_slave state BACKUP mii_status DOWN", member("bond", `"state":"BACKUP","mii_status":"DOWN"`),
			"a Master=b IsDown\nb Bond"},
		{head + "bond_slave state BACKUP mii_status UP", member("bond", `"state":"BACKUP","mii_status":"UP"`),
			"a Master=b IsStandby\nb Bond"},
		{head + "bridge_slave state blocking", member("bridge", `"state":"learning"`),
			"a Master=b IsBlocked\nb Bridge MayFilter"},
		{"1: a: <UP> master b state blocking", `{"ifname":"a","master":"b","state":"blocking"}`,
			"a Master=b IsBlocked\nb Bridge MayFilter"},
		{head + "bridge_slave state forwarding", member("bridge", `"state":"forwarding"`),
			"a Master=b\nb Bridge MayFilter"},
		{head + "vrf_slave table 7", member("vrf", `"table":7`), "a Master=b\nb VRF Table=7"},
	})
}

func TestAddresses(t *testing.T) {
	address := func(members string) string {
		return `{"ifname":"a","addr_info":[{},{"family":"inet",` + members + `}]}`
	}
	testReadings(t, readLinkText, readLinkJSON, showLinks, []reading{
		{textLink("inet 10.0.0.1/24 scope global a"), address(`"local":"10.0.0.1","prefixlen":24`),
			"a Addresses=[10.0.0.1/24]"},
		{textLink("inet 10.0.0.1 peer 10.0.0.2/30"), address(`"local":"10.0.0.1","address":"10.0.0.2","prefixlen":30`),
			"a Addresses=[10.0.0.1/30]"},
		{textLink("inet 10.0.0.1 peer 10.9.0.0/24"), address(`"local":"10.0.0.1","address":"10.9.0.0","prefixlen":24`),
			"a Addresses=[10.0.0.1/32]"},
		{`2: a    inet6 fe80::1/64 scope link \       valid_lft forever`, "", "a Addresses=[fe80::1/64]"},
	})
}

func TestRefusedLinks(t *testing.T) {
	testRefusals(t, readLinkText, []refusal{
		{textLink("vlan protocol 802.1Q id 40"), "3: the last line has no ending"},
		{"1: a: <UP>\n2: b: <U\n", "2: the line is not as `ip link`"},
		{"1: a: <UP>\n10.0.0.0/8 dev a\n", "2: the line is not as `ip link`"},
		{"    link/ether 02:00:00:00:00:01\n", "1: the line is not as `ip link`"},
		{"1: a: <UP> master b\n1: a: <UP> master c\n", `2: "a" has the master "c" here, and "b" elsewhere`},
		{textLink("vlan id 4095\n"), "1: the id 4095 is more than 4094"},
		{textLink("bond min_links x\n"), `1: the min_links "x" is no number`},
		{textLink("vxlan local x\n"), `1: the local end "x" is no address`},
		{textLink("inet\n"), "3: inet has no value"},
		{textLink("inet x/8\n"), `3: the address "x" is no address`},
		{textLink("inet 10.0.0.1/33\n"), `3: "10.0.0.1/33" is no address with the length`},
	})
	testRefusals(t, readLinkJSON, []refusal{
		{`[{"ifindex":1}]`, "1: an interface has no name"},
		{`[{"ifname":"a","flags":"UP"}]`, "1: the value at /0/flags is not of the kind"},
	})
}

func TestVLANs(t *testing.T) {
	const vlans = `[{"vlan":1,"flags":["PVID","Egress Untagged"]},{"vlan":7,"vlanEnd":9},{"vlan":5,"state":"blocking"}]`
	const links = "1: a: <UP> master b\n"
	const want = "a Master=b Carries={[7 8 9] [1] 1}\nb Bridge MayFilter"
	for _, text := range []string{`[{"ifname":"a","vlans":` + vlans + `}]`, `{"a":` + vlans + `}`} {
		for _, texts := range [][]string{{text, links}, {links, text, text}} {
			if got := showLinks(readFiles(t, texts...)); got != want {
				t.Errorf("%q read as\n%s", texts, got)
			}
		}
	}

	testRefusals(t, readVLANJSON, []refusal{
		{`[{"ifname":"a"}]`, "1: an interface has no list of VLANs"},
		{`{"":[]}`, "1: an interface has no name"},
		{`{"a":7}`, `1: the VLANs of "a" are not as bridge writes them`},
		{`{"a":[{"vlan":7,"vlanEnd":4095}]}`, `1: "a" has the VLANs 7 to 4095`},
		{`{"a":[{"vlan":7,"flags":["odd"]}]}`, `1: "a" has a VLAN with the unknown flag "odd"`},
		{`{"a":[{"vlan":7,"flags":["PVID"]},{"vlan":8,"flags":["PVID"]}]}`, `1: "a" has more than one PVID`},
		{`{"a":[{"vlan":7},{"vlan":7,"flags":["Egress Untagged"]}]}`, `1: "a" has the VLAN 7 both tagged and untagged`},
	})
}
