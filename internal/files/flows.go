package files

import (
	"context"
	"io"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

// FlowsKind is the Kind of a FlowFile.
const FlowsKind = "flows"

// FlowFile is a file of flows or messages. Only one that is named restricts the traffic. One that
// merely lies in a folder may be a stray, so it can add replies to the traffic, and takes nothing away.
type FlowFile struct {
	input
	// onHardware is set if the network comes with traffic, to which it holds this file's. Without a list it gives its own.
	onHardware traffic.ApplyFunc
	// isImplied says that the file is that of such a network.
	isImplied bool
}

// IsImplied reports whether the traffic comes with the network, and has no file of its own.
func (f FlowFile) IsImplied() bool { return f.isImplied }

// Reopened is f, ready to be parsed once more. It fails for a pipe.
func (f FlowFile) Reopened() (FlowFile, error) {
	if f.IsImplied() {
		return f, nil
	}
	again, err := f.reopened()
	return FlowFile{input: again, onHardware: f.onHardware}, err
}

// Apply parses f, and gives the routes of the network under its traffic. It may name any host of whole.
func (f FlowFile) Apply(ctx context.Context, network traffic.Network, whole *fabric.Fabric) (*route.Design, error) {
	if f.IsImplied() {
		return f.onHardware(ctx, nil, network)
	}
	opt := netfile.FlowOptions{Whole: whole, Beside: !f.named, Apply: f.onHardware}
	return textio.Parse(f.Source, func(name string, text io.Reader) (*route.Design, error) {
		return netfile.ReadFlows(ctx, name, text, network, opt)
	})
}

// Scope has the notes and gaps that Apply has met.
func (f FlowFile) Scope() route.Scope { return notesOn(f.Source) }

// ScopeOfMessages is for a script that tells messages apart. It has a gap if a stray file would choose them.
func (f FlowFile) ScopeOfMessages() route.Scope {
	if f.named || f.IsImplied() {
		return route.Scope{}
	}
	gap := unnamedGap(f.Name, "has the only messages that the script is asked about", "there are no other messages")
	gap.OfRoutes = false
	return route.Scope{Caveats: []route.Caveat{gap}}
}

// chooseFlows takes the traffic that the network implies, unless a file is named. That is then held to the network.
func (r *reading) chooseFlows() {
	if r.impliedFlows == nil {
		r.setStrayFlowsAside()
		return
	}
	if slices.ContainsFunc(r.Flows, func(f FlowFile) bool { return f.named }) {
		r.setStrayFlowsAside()
		for i := range r.Flows {
			r.Flows[i].onHardware = r.impliedFlows.onHardware
		}
		return
	}

	for _, f := range r.Flows {
		r.passOver(f.Name)
		if !netfile.OnlyRestricts(f.Head) {
			r.note(route.Caveat{
				Assumed: "the traffic is that of " + r.impliedFlows.Name,
				Missing: f.Name + " lists other traffic, and is not named",
				Supply:  "Name that file after the folder, or move it away.",
			})
		}
	}
	r.Flows = []FlowFile{*r.impliedFlows}
}

// setStrayFlowsAside passes over the unnamed files of flows that could add nothing to the traffic.
func (r *reading) setStrayFlowsAside() {
	var kept []FlowFile
	for _, f := range r.Flows {
		if f.named {
			kept = append(kept, f)
			continue
		}

		advice := []string{f.Name + " is not named, so every host is taken to send to every other. " +
			"If it lists all traffic, name it after the folder."}
		r.Scope = r.Scope.With(route.Scope{IfDeadlock: advice, IfBroken: advice})

		if netfile.OnlyRestricts(f.Head) {
			r.passOver(f.Name)
			r.StrayFlows = append(r.StrayFlows, f)
		} else {
			kept = append(kept, f)
		}
	}
	r.Flows = kept
}
