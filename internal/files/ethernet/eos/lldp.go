package eos

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/boomgate/boomgate/internal/files/ethernet/show"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

type neighbourDocument struct {
	Neighbours neighbours  `json:"lldpNeighbors"`
	Others     show.Others `json:",embed"`
}

var harmlessNeighbourKeys = show.Set("tablesLastChangeTime", "tablesAgeOuts", "tablesInserts", "tablesDeletes",
	"tablesDrops")

// neighbours is a list, or with "detail" an object that has a member for each port.
type neighbours struct {
	brief    []briefNeighbour
	detailed show.Members[detailedPort]
}

// UnmarshalJSONFrom tells the two by their brackets.
func (n *neighbours) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, &n.brief)
	}
	return n.detailed.UnmarshalJSONFrom(decoder)
}

type briefNeighbour struct {
	Port    string  `json:"port"`
	Name    *string `json:"neighborDevice"`
	FarPort string  `json:"neighborPort"`
}

type detailedPort struct {
	Heard []detailedNeighbour `json:"lldpNeighborInfo"`
}

type detailedNeighbour struct {
	Name    string `json:"systemName"`
	Chassis string `json:"chassisId"`
	FarPort struct {
		IDType      string `json:"interfaceIdType"`
		ID          string `json:"interfaceId"`
		Description string `json:"interfaceDescription"`
	} `json:"neighborInterfaceInfo"`
}

func readNeighbours(sw *switchfile.Switch, file *textio.Source) error {
	if err := sw.StartNeighbours(file.Name); err != nil {
		return err
	}
	return show.EachDocument(file, func(top *neighbourDocument) error {
		if err := top.Others.Refuse(harmlessNeighbourKeys); err != nil {
			return err
		}
		if top.Neighbours.brief == nil && top.Neighbours.detailed == nil {
			return errors.New(`the output has no "lldpNeighbors"`)
		}
		for _, n := range top.Neighbours.brief {
			if err := n.addTo(sw); err != nil {
				return err
			}
		}
		return top.Neighbours.detailed.Each(func(name string, port *detailedPort) error { return port.addTo(sw, name) })
	})
}

func (n briefNeighbour) addTo(sw *switchfile.Switch) error {
	if n.Name == nil {
		return fmt.Errorf(`the neighbour on %.60q has no "neighborDevice"`, n.Port)
	}
	// A server's card may send no name, and must not pass for an empty port.
	return hear(sw, n.Port, cmp.Or(*n.Name, "a device without a name"), n.FarPort, "")
}

func (p *detailedPort) addTo(sw *switchfile.Switch, port string) error {
	if p.Heard == nil {
		return fmt.Errorf(`the port %.60q has no "lldpNeighborInfo"`, port)
	}
	for _, n := range p.Heard {
		id := n.FarPort.ID
		// An ID of the type local is an alias, which on SONiC may be the name of another port.
		if n.FarPort.IDType == "local" || n.FarPort.IDType == "macAddress" {
			id = ""
		}
		if err := hear(sw, port, cmp.Or(n.Name, n.Chassis), id, n.FarPort.Description); err != nil {
			return err
		}
	}
	return nil
}

// maxHeard is for one port, since each neighbour is compared with the others there.
const maxHeard = 1024

func hear(sw *switchfile.Switch, port, name, id, description string) error {
	port = textio.Printable(port)
	if port == "" || name == "" {
		return errors.New("a neighbour has no port, or neither a name nor a chassis")
	}
	if len(sw.Neighbours[port]) >= maxHeard {
		return fmt.Errorf("%.60s has more than the limit of %d neighbours", port, maxHeard)
	}
	sw.Hear(port, switchfile.Neighbour{Name: unquoted(name), Ports: [2]string{unquoted(id), unquoted(description)}})
	return nil
}

// unquoted drops the quotation marks that EOS puts round what a neighbour sent as text.
func unquoted(text string) string {
	if len(text) > 2 && strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) {
		text = text[1 : len(text)-1]
	}
	return textio.Printable(text)
}
