package eos_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
)

// listed is an interface that is up, with more keys that each start with a comma.
func listed(name, hardware, model, keys string) string {
	const form = `%q:{"hardware":%q,"forwardingModel":%q,"lineProtocolStatus":"up","mtu":9214%s}`
	return fmt.Sprintf(form, name, hardware, model, keys)
}

func interfaces(all ...string) string {
	return "{\"interfaces\":{\n" + strings.Join(all, ",\n") + "}}\n"
}

const inChannel = `,"interfaceMembership":"Member of Port-Channel1"`

var interfaceSample = interfaces(
	listed("Ethernet1", "ethernet", "dataLink", inChannel),
	listed("Ethernet2", "ethernet", "dataLink", inChannel),
	listed("Ethernet3", "ethernet", "routed", `,"loopbackMode":"loopbackNone"`),
	listed("Ethernet3.7", "subinterface", "routed", `,"interfaceAddressIp6":{
		"linkLocalIp6":{"address":"fe80::1","subnet":"fe80::/64"},
		"globalUnicastIp6s":[{"address":"fd00::1","subnet":"fd00::/64"}]}`),
	listed("Ethernet4", "ethernet", "bridged", `,"lineProtocolStatus":"notPresent"`),
	listed("Ethernet5", "ethernet", "bridged", `,"interfaceMembership":"Member of Port-Channel2"`),
	listed("Loopback0", "loopback", "routed", ""),
	listed("Port-Channel1", "portChannel", "bridged", `,"memberInterfaces":{"Ethernet1":{},"PeerEthernet1":{}}`),
	listed("Port-Channel2", "portChannel", "bridged", `,"memberInterfaces":{},"fallbackEnabled":true`),
	listed("Vlan10", "vlan", "routed", `,"interfaceAddress":[{"primaryIp":{"address":"0.0.0.0","maskLen":0},
		"virtualIp":{"address":"10.2.0.1","maskLen":24},
		"secondaryIpsOrderedList":[{"address":"10.3.0.1","maskLen":24}],
		"virtualSecondaryIpsOrderedList":[{"address":"10.4.0.1","maskLen":24}]}]`),
	listed("Vxlan1", "vxlan", "bridged", `,"srcIpAddr":"10.0.0.1"`),
)

const vrfSample = `{"vrfs": {
  "default": {"vrfState": "up", "interfaces": ["Loopback0"]},
  "blue": {"vrfState": "up", "interfacesV4": [], "interfacesV6": ["Ethernet3.7"]},
  "red": {"vrfState": "up", "interfaces": ["Vlan10"]}}}
`

func TestInterfaces(t *testing.T) {
	showtest.Want(t, showtest.Links(read(t, vrfSample, interfaceSample)), `
		Ethernet1 plain master Port-Channel1
		Ethernet2 plain master Port-Channel1 down
		Ethernet3 plain
		Ethernet3.7 vlan on Ethernet3 master blue [fd00::1/64 fe80::1/64]
		Ethernet4 plain master switchports down
		Ethernet5 plain master switchports
		Loopback0 loopback
		Port-Channel1 bond master switchports
		Port-Channel2 bond master switchports
		Vlan10 vlan 10 on switchports master red [10.2.0.1/24 10.3.0.1/24 10.4.0.1/24]
		Vxlan1 tunnel master switchports local 10.0.0.1
		blue vrf table blue
		red vrf table red
		switchports bridge filters`)
}

func TestTheOrderOfFilesDoesNotCount(t *testing.T) {
	forwards := showtest.Links(read(t, routeSample, vrfSample, interfaceSample))
	backwards := showtest.Links(read(t, interfaceSample, vrfSample, routeSample))
	if !slices.Equal(forwards, backwards) {
		t.Errorf("got\n%q\nand\n%q", forwards, backwards)
	}
}

func TestWhatIsNotKnownIsForeign(t *testing.T) {
	for _, key := range []string{"hardware", "forwardingModel", "lineProtocolStatus", "loopbackMode",
		"interfaceMembership"} {
		sw := read(t, interfaces(listed("Ethernet1", "ethernet", "routed", fmt.Sprintf(`,%q:"x"`, key))))
		showtest.Want(t, showtest.Links(sw), "Ethernet1 foreign")
	}
}

func TestInterfaceRefusals(t *testing.T) {
	port := listed("Ethernet1", "ethernet", "dataLink", inChannel)
	channel := func(name string) string {
		return listed(name, "portChannel", "routed", `,"memberInterfaces":{"Ethernet1":{}}`)
	}
	const tooLong = `,"interfaceAddress":[{"primaryIp":{"address":"10.0.0.1","maskLen":33}}]`
	wantRefusals(t, asInterfaces, []refusal{
		{"{}", 1, `has no "interfaces"`},
		{interfaces(`"Ethernet1":{}`), 2, `lacks "hardware"`},
		{interfaces(port, port), 2, "listed twice"},
		{interfaces(port), 2, `is a member of "Port-Channel1", which is not listed`},
		{interfaces(channel("Port-Channel1")), 2, `has the member "Ethernet1", which is not listed`},
		{interfaces(port, channel("Port-Channel1"), channel("Port-Channel2")), 4, "two port channels"},
		{interfaces(listed("Vlan4095", "vlan", "routed", "")), 2, "the number of a VLAN"},
		{interfaces(listed("Ethernet1", "subinterface", "routed", "")), 2, "does not name its parent"},
		{interfaces(listed("Vxlan1", "vxlan", "bridged", `,"srcIpAddr":"x"`)), 2, `"x" is no address`},
		{interfaces(listed("Vlan1", "vlan", "routed", tooLong)), 2, "with a valid length"},
	})
}

func TestVRFRefusals(t *testing.T) {
	wantRefusals(t, asVRFs, []refusal{
		{"{}", 1, `has no "vrfs"`},
		{`{"vrfs":{"red":{}}}`, 1, "not the output of show vrf"},
		{`{"vrfs":{"local":{"interfaces":[]}}}`, 1, "cannot be told from the kernel's table"},
	})
}
