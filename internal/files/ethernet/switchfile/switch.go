// Package switchfile holds what the files of one Ethernet switch say, in the terms of the Linux kernel, whichever
// program printed them. The packages beside it each read one program's output into a [Switch], through a [Format].
//
// A reader decides nothing about traffic, and skips nothing that it does not know: see [Traits.Unknown].
package switchfile

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/textio"
)

// Format is a kind of file in a switch's folder.
type Format struct {
	// Kind is its name in a report.
	Kind string
	// Matches tells it by the first few thousand bytes of a file.
	Matches func(head []byte) bool
	// Read adds a file to a switch. Its errors name the file and the line.
	Read func(*Switch, *textio.Source) error
}

// Switch is all that the files of a switch say. Every name in it is [textio.Printable].
type Switch struct {
	Name string

	// Routes are in the order of the files. The lists below them are those that they refer to.
	Routes     []Route
	Prefixes   *Prefixes
	Actions    []Action
	Tables     []string
	RouteFiles []RouteFile

	// Objects are the next hops that routes may name by a number.
	Objects map[uint32]Object
	// RuleLists has one list for each time that ip rule was run.
	RuleLists []RuleList
	// Links is empty if no file lists the interfaces.
	Links map[string]Link

	// Neighbours are those that each port hears, as NeighbourFile says.
	Neighbours    map[string][]Neighbour
	NeighbourFile string
}

// New is a switch of which nothing has been read. All switches of a capture share their prefixes.
func New(name string, prefixes *Prefixes) *Switch {
	return &Switch{
		Name:     name,
		Prefixes: prefixes,
		Tables:   []string{MainTable: "main", LocalTable: "local", DefaultTable: "default"},
		Objects:  map[uint32]Object{},
		Links:    map[string]Link{},
	}
}

// Neighbour is what is heard on a port.
type Neighbour struct {
	Name string
	// Ports are the words by which it may be naming its port: the ID, and the description.
	Ports [2]string
}

// StartNeighbours begins the one file that lists them.
func (s *Switch) StartNeighbours(file string) error {
	if s.NeighbourFile != "" {
		return fmt.Errorf("%s and %s both list neighbours; each switch needs a folder of its own", s.NeighbourFile, file)
	}
	s.NeighbourFile = file
	s.Neighbours = map[string][]Neighbour{}
	return nil
}

// Hear adds a neighbour, unless the port has it. LLDP and CDP may both tell of one.
func (s *Switch) Hear(port string, n Neighbour) {
	for _, known := range s.Neighbours[port] {
		if known.Name == n.Name {
			return
		}
	}
	s.Neighbours[port] = append(s.Neighbours[port], n)
}
