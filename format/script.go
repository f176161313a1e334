package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/format/internal/script"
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
	if c.scriptPath = path; err == nil && c.OFC != "" {
		return fmt.Errorf("%s: %w", path, route.ErrNoMeshes)
	}
	return err
}

func (c *reading) runScript(ctx context.Context) (err error) {
	if c.script == nil {
		return nil
	} else if c.Routing == nil {
		c.Routing, err = c.script.Routing(ctx, "", nil)
	}
	c.used(c.scriptPath, "script")
	for _, path := range c.script.Circuits {
		c.used(path, "circuit")
	}
	return err
}

// RunScript routes f, which is the network of c or a part of it, and adds to the Files of c those that it reads.
func (c *Contents) RunScript(ctx context.Context, path string, f *fabric.Fabric, opt Options) (route.Routing, error) {
	r := &reading{Contents: Contents{Fabric: f}, whole: c.Whole(), Reader: &Reader{Options: opt}}
	if err := r.loadScript(ctx, path); err != nil {
		return nil, err
	} else if err := r.runScript(ctx); err != nil {
		return nil, err
	}
	c.Files = append(c.Files, r.Files...)
	return r.Routing, r.refuseUnheeded(ctx)
}
