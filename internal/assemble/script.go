package assemble

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/files/script"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// loadedScript is a script that has yet to be asked for routes. It must be closed.
type loadedScript struct {
	*script.Script
	path string
}

func loadScript(ctx context.Context, path string, left, whole *fabric.Fabric) (*loadedScript, error) {
	s, err := textio.ParseFile(path, func(name string, r io.Reader) (*script.Script, error) {
		return script.Load(ctx, name, r, left, whole)
	})
	if err != nil {
		return nil, err
	}
	return &loadedScript{Script: s, path: path}, nil
}

func (s *loadedScript) routesForAll(ctx context.Context) (*route.Design, error) {
	return s.Routing(ctx, "", nil)
}

// scopeUnder is what to add once the script has been asked about these flows.
func (s *loadedScript) scopeUnder(flows files.FlowFile) route.Scope {
	if !s.ReadsMessage {
		return route.Scope{}
	}
	return flows.ScopeOfMessages()
}

// filesRead lists the script, and the circuits that it has called so far.
func (s *loadedScript) filesRead() []files.File {
	all := []files.File{{Path: s.path, Kind: "script"}}
	for _, path := range s.Circuits {
		all = append(all, files.File{Path: path, Kind: "circuit"})
	}
	return all
}

// addScript leaves the routes for later, since the flows say which packets there are.
func (a *assembly) addScript(ctx context.Context, path string) error {
	s, err := loadScript(ctx, path, a.Network(), a.Whole())
	if err != nil {
		return err
	}
	s.AnyLanes = a.scriptLanes
	a.script = s
	a.Algorithm = path
	a.isScripted = true

	if asksForPlan(a.opt) {
		return fmt.Errorf("%s: %w", path, route.ErrNoMeshes)
	}
	return nil
}

// runScript asks about all traffic, unless flows have given the routes already.
func (a *assembly) runScript(ctx context.Context) error {
	if a.script == nil {
		return nil
	}
	if a.Routes == nil {
		routes, err := a.script.routesForAll(ctx)
		if err != nil {
			return err
		}
		a.Routes = routes
	}
	a.Files = append(a.Files, a.script.filesRead()...)
	return nil
}

func (a *assembly) closeScript() {
	if a.script != nil {
		a.script.Close()
	}
}

// Scripted is the routes of a script.
type Scripted struct {
	// Routing is for all hosts. It is nil if the script tells the messages apart.
	Routing *route.Design
	// UnderFlows is set if Loader.HoldFlows has left any, and Notes are then those on their file.
	UnderFlows *route.Design
	Notes      route.Scope
	// Beneath is set where Routing is nil.
	Beneath *Beneath
}

// RunScript routes a part of the network, or all of it, and adds what the script reads to the Files.
// Of the options, it takes Lanes and SwitchLIDs.
func (d *Design) RunScript(ctx context.Context, path string, part *fabric.Fabric, opt files.Options) (Scripted, error) {
	s, err := loadScript(ctx, path, part, d.Whole())
	if err != nil {
		return Scripted{}, err
	}
	defer s.Close()

	var scripted Scripted
	if d.HasFlows() {
		scripted.UnderFlows, scripted.Notes, err = d.underHeldFlows(ctx, s)
		if err != nil {
			return Scripted{}, err
		}
		scripted.Notes = scripted.Notes.With(s.scopeUnder(*d.heldFlows))
	}
	routes := scripted.UnderFlows
	if routes == nil || !s.ReadsMessage {
		routes, err = s.routesForAll(ctx)
		if err != nil {
			return Scripted{}, err
		}
		scripted.Routing = routes
	} else {
		scripted.Beneath = s.beneath(scripted.UnderFlows, nil)
	}

	var paths []string
	for _, f := range s.filesRead() {
		d.Files = append(d.Files, f)
		paths = append(paths, f.Path)
	}
	routed := Design{Routes: routes}
	return scripted, routed.refuseUnmet(opt, s.Lanes(), strings.Join(paths, ", "))
}
