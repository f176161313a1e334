package eos_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/eos"
	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
)

const briefSample = `{"tablesLastChangeTime": 1.5, "tablesAgeOuts": 0, "lldpNeighbors": [
  {"port": "Ethernet1", "neighborDevice": "spine1.example", "neighborPort": "Ethernet3/1", "ttl": 120},
  {"port": "Ethernet2", "neighborDevice": "", "neighborPort": "0200.0000.0001", "ttl": 120}], "tablesDrops": 0}
`

const detailedSample = `{"lldpNeighbors": {
  "Management1": {"lldpNeighborInfo": []},
  "Ethernet1": {"lldpNeighborInfo": [{"systemName": "spine1", "chassisId": "0200.0000.0001", "ttl": 120,
    "neighborInterfaceInfo": {"interfaceIdType": "interfaceName", "interfaceId": "\"Ethernet3/1\""}}]},
  "Ethernet2": {"lldpNeighborInfo": [{"systemName": "spine2", "neighborInterfaceInfo":
    {"interfaceIdType": "local", "interfaceId": "\"etp1\"", "interfaceDescription": "Ethernet0"}}]},
  "Ethernet3": {"lldpNeighborInfo": [{"chassisId": "0200.0000.0003", "neighborInterfaceInfo":
    {"interfaceIdType": "macAddress", "interfaceId": "0200.0000.0004", "interfaceDescription": "\"eth\n0\""}}]}}}
`

func TestNeighbours(t *testing.T) {
	for file, want := range map[string]string{
		briefSample: "map[Ethernet1:[{spine1.example [Ethernet3/1 ]}] " +
			"Ethernet2:[{a device without a name [0200.0000.0001 ]}]]",
		detailedSample: "map[Ethernet1:[{spine1 [Ethernet3/1 ]}] Ethernet2:[{spine2 [ Ethernet0]}] " +
			"Ethernet3:[{0200.0000.0003 [ eth 0]}]]",
		`{"lldpNeighbors": []}`: "map[]",
	} {
		showtest.Want(t, []string{fmt.Sprint(read(t, file).Neighbours)}, want)
	}
}

func TestNeighbourRefusals(t *testing.T) {
	var crowd []string
	for i := range 1025 {
		crowd = append(crowd, fmt.Sprintf(`{"port":"Ethernet1","neighborDevice":"host%d"}`, i))
	}
	wantRefusals(t, asNeighbours, []refusal{
		{`{"tablesDrops":0}`, 1, `has no "lldpNeighbors"`},
		{`{"lldpNeighbors":[{"port":"Ethernet1"}]}`, 1, `has no "neighborDevice"`},
		{`{"lldpNeighbors":[{"neighborDevice":"spine1"}]}`, 1, "has no port"},
		{`{"lldpNeighbors":{"Ethernet1":{}}}`, 1, `has no "lldpNeighborInfo"`},
		{`{"lldpNeighbors":{"Ethernet1":{"lldpNeighborInfo":[{}]}}}`, 1, "neither a name nor a chassis"},
		{`{"lldpNeighbors":[` + strings.Join(crowd, ",") + "]}", 1, "limit of 1024 neighbours"},
	})

	_, err := showtest.Read(t, eos.Formats(), briefSample, detailedSample)
	if err == nil || !strings.Contains(err.Error(), "both list neighbours") {
		t.Errorf("two files give %v", err)
	}
}
