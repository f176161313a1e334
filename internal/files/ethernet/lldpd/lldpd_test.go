package lldpd

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

type heard = map[string][]switchfile.Neighbour

const (
	spine0 = `{"swp1":{"chassis":{"spine0":{"id":{"type":"mac","value":"02:00:00:00:00:01"}}},` +
		`"port":{"id":{"type":"ifname","value":"swp7"},"descr":"to\u001bleaf0"}}}`
	unnamed = `{"swp1":{"chassis":{"id":{"type":"mac","value":"02:00:00:00:00:02"}},` +
		`"port":{"id":{"type":"mac","value":"02:00:00:00:00:03"},"descr":"eth1"}}}`
	sonic = `{"lldp":[{"interface":[{"name":"swp1","chassis":[{"id":[{"value":"x"}],"name":[{"value":"spine1"}]}],` +
		`"port":[{"id":[{"type":"local","value":"Eth1/1"}],"descr":[{"value":"Ethernet0"}]}]}]}]}`
)

func listing(interfaces string) string { return `{"lldp":{"interface":` + interfaces + "}}\n" }

func readText(t *testing.T, sw *switchfile.Switch, path, text string) error {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Formats()[0].Read(sw, &textio.Source{Name: path, Head: []byte(text)})
}

func TestNeighbours(t *testing.T) {
	first := switchfile.Neighbour{Name: "spine0", Ports: [2]string{"swp7", "to leaf0"}}
	second := switchfile.Neighbour{Name: "02:00:00:00:00:02", Ports: [2]string{"", "eth1"}}
	for text, want := range map[string]heard{
		`{"lldp":{}}`:   {},
		listing(spine0): {"swp1": {first}},
		listing("[" + spine0 + "," + unnamed + "," + spine0 + "]"): {"swp1": {first, second}},
		sonic: {"swp1": {{Name: "spine1", Ports: [2]string{"", "Ethernet0"}}}},
	} {
		sw := switchfile.New("leaf0", nil)
		err := readText(t, sw, filepath.Join(t.TempDir(), "lldp.json"), text)
		if err != nil || !matches([]byte(text)) || !reflect.DeepEqual(sw.Neighbours, want) {
			t.Errorf("%s gives %+v and %v, and not %+v", text, sw.Neighbours, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lldp.json")
	for text, want := range map[string]string{
		listing(spine0)[:40]:            "lldp.json:1: the JSON is cut off",
		listing(`{"swp1":{"port":{}}}`): "lldp.json:1: an interface has no name or no chassis",
	} {
		err := readText(t, switchfile.New("leaf0", nil), path, text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, and not %s", text, err, want)
		}
	}

	sw := switchfile.New("leaf0", nil)
	err := errors.Join(readText(t, sw, path, sonic), readText(t, sw, path, sonic))
	if err == nil || !strings.Contains(err.Error(), "both list neighbours") {
		t.Errorf("a second file gives %v", err)
	}
	if matches([]byte(`{"nodes":{"lldp":1}}`)) {
		t.Error("other JSON is claimed")
	}
}

// asJSON0 writes neighbours as lldpctl -f json0 does.
func asJSON0(t *testing.T, neighbours heard) string {
	type object = map[string]any
	value := func(text string) []object { return []object{{"value": text}} }
	interfaces := []object{}
	for _, port := range slices.Sorted(maps.Keys(neighbours)) {
		for _, n := range neighbours[port] {
			interfaces = append(interfaces, object{
				"name":    port,
				"chassis": []object{{"id": value("02:00:00:00:00:01"), "name": value(n.Name)}},
				"port":    []object{{"id": value(n.Ports[0]), "descr": value(n.Ports[1])}},
			})
		}
	}
	text, err := json.Marshal(object{"lldp": []object{{"interface": interfaces}}})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// FuzzLLDP demands that every neighbour can be told from the others on its port, and reads the same as json0.
func FuzzLLDP(f *testing.F) {
	captured, err := os.ReadFile(testenv.Path("testdata", "ethernet", "clos4x2-healthy", "leaf0", "lldp.json"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(captured))
	f.Add(listing("[" + spine0 + "," + unnamed + "]"))
	f.Add(sonic)

	path := filepath.Join(f.TempDir(), "lldp.json")
	f.Fuzz(func(t *testing.T, text string) {
		sw := switchfile.New("leaf0", nil)
		if err := readText(t, sw, path, text); err != nil {
			if fault, ok := errors.AsType[*textio.Error](err); !ok || fault.File != path {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		for port, neighbours := range sw.Neighbours {
			wantDistinct(t, port, neighbours)
		}

		again := switchfile.New("leaf0", nil)
		err := readText(t, again, path, asJSON0(t, sw.Neighbours))
		if err != nil || !reflect.DeepEqual(again.Neighbours, sw.Neighbours) {
			t.Errorf("json0 gives %+v and %v, and not %+v", again.Neighbours, err, sw.Neighbours)
		}
	})
}

func wantDistinct(t *testing.T, port string, neighbours []switchfile.Neighbour) {
	t.Helper()
	seen := map[string]bool{}
	for _, n := range neighbours {
		names := port + n.Name + n.Ports[0] + n.Ports[1]
		if port == "" || n.Name == "" || seen[n.Name] || names != textio.Printable(names) {
			t.Errorf("the port %q hears a neighbour without a printable name of its own: %+v", port, neighbours)
		}
		seen[n.Name] = true
	}
}
