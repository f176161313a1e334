package boomgate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/hardware"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// Design is a routing to be judged: a full-mesh Table, or a Routing on any
// Fabric. Loaded from a topology alone, it has only the Fabric.
type Design struct {
	Table   *route.Table
	Routing route.Routing
	Fabric  *fabric.Fabric

	// Files were read to make the design, and PassedOver were not.
	Files      []InputFile
	PassedOver []string

	reading      ReadOptions
	covers       string   // replaces the verifier's words for the traffic
	assumptions  []string // made while reading
	imageDiffers bool
	ports        *hardware.PortMap // of the image that was read, if it had one
	// qualify, if set, weakens a verdict that a fact missing from the files could change.
	qualify func(*verify.Result)
}

// InputFile is a file that was read, and the kind that its content showed.
type InputFile struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
}

func (d *Design) used(path, kind string) { d.Files = append(d.Files, InputFile{path, kind}) }

func (d *Design) isEmpty() bool { return d.Table == nil && d.Fabric == nil }

func (d *Design) fileNames() string {
	names := make([]string, len(d.Files))
	for i, f := range d.Files {
		names[i] = f.Path
	}
	return strings.Join(names, ", ")
}

// needRouting refuses a design that gives nothing to judge.
func (d *Design) needRouting() error {
	switch {
	case d == nil:
		return errors.New("there is no design")
	case d.Table != nil || d.Routing != nil:
		return nil
	case len(d.Files) == 0:
		return errors.New("the design has neither a table nor a routing")
	}
	return fmt.Errorf("%s: a topology without routes; add forwarding tables, next hops (router,destination,next) or paths (src,dst,path), "+
		"or compute tables from the topology alone with `boomgate route`", d.fileNames())
}

// refuseSecond refuses a file that describes a network when another already has.
func (d *Design) refuseSecond(path string) error {
	if d.isEmpty() {
		return nil
	}
	return fmt.Errorf("%s describes a network, and so does %s; give one at a time", path, d.fileNames())
}
