package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/script"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// scriptFamily is a script among the paths, which stands for Options.Routing. It is run once the network is known.
var scriptFamily = family{claims: func(in input) bool { return ending(in.Name) == "star" }, read: func(_ context.Context, c *reading, files []input) error {
	for _, in := range files {
		switch {
		case !in.named:
			c.PassedOver = append(c.PassedOver, in.Name)
		case c.scriptPath != "" || c.Options.Routing != "" && c.Options.Routing != in.Name && !c.Recalled:
			return textio.Errorf(in.Name, 0, "it is a routing, and so is %s; give one at a time", cmp.Or(c.scriptPath, c.Options.Routing))
		default:
			c.scriptPath = in.Name
		}
	}
	return nil
}}

// IsScript reports whether the name of a routing is the path of a script.
func IsScript(routing string) bool { return strings.ContainsAny(routing, `./\`) }

// loadScript leaves the routing for later, since the flows say which packets there are.
func (c *reading) loadScript(ctx context.Context, path string) (err error) {
	c.script, err = textio.ParseFile(path, func(name string, r io.Reader) (*script.Script, error) {
		return script.Load(ctx, name, r, c.Fabric, cmp.Or(c.whole, c.Fabric))
	})
	c.scriptPath = path
	if err != nil {
		return err
	}
	c.script.AnyLanes = c.anyLanes
	if c.OFC != "" {
		return fmt.Errorf("%s: %w", path, route.ErrNoMeshes)
	}
	return nil
}

func (c *reading) closeScript() {
	if c.script != nil {
		c.script.Close()
	}
}

func (c *reading) runScript(ctx context.Context) (err error) {
	if c.script == nil {
		return nil
	}
	if c.Design == nil {
		c.Design, err = c.script.Routing(ctx, "", nil)
	}
	c.isScripted = true
	c.used(c.scriptPath, "script")
	for _, path := range c.script.Circuits {
		c.used(path, "circuit")
	}
	return err
}

// Scripted is the routes of a script.
type Scripted struct {
	// Routing is for all hosts. It is nil if the script tells the messages apart.
	Routing *route.Design
	// UnderFlows is set if Reader.HoldFlows has left any, and Notes are then those on their file.
	UnderFlows *route.Design
	Notes      route.Scope
}

// RunScript routes f, which is the network of c or a part of it, and adds to the Files of c those that it reads.
func (c *Contents) RunScript(ctx context.Context, path string, f *fabric.Fabric, opt Options) (s Scripted, err error) {
	r := &reading{Contents: Contents{Fabric: f}, whole: c.Whole(), Reader: &Reader{Options: opt}}
	defer r.closeScript()
	if err := r.loadScript(ctx, path); err != nil {
		return s, err
	}
	if c.HasFlows() {
		s.UnderFlows, s.Notes, err = c.underFlows(ctx, r.script)
		if err != nil {
			return s, err
		}
		s.Notes = s.Notes.With(gapsUnder(*c.held, r.script))
	}
	if r.script.ReadsMessage {
		r.Design = s.UnderFlows
	}
	if err := r.runScript(ctx); err != nil {
		return s, err
	}
	if r.Design != s.UnderFlows {
		s.Routing = r.Design
	}
	c.Files = append(c.Files, r.Files...)
	return s, r.refuseUnheeded(ctx)
}
