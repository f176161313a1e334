package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/route"
)

// Replacement is the files of routes that are to replace those of some Contents under traffic.
// If it has a network of its own, read it alone first. Then, if it is not IsComplete, read it on the old network.
type Replacement struct {
	// HasOwnNetwork says that the files describe a network, which must then be part of the old one.
	HasOwnNetwork bool

	old      *Contents
	reader   Reader
	gathered *reading
	// reloaded, if set, are the files to read on the old network: the new routes, and some of the old files.
	reloaded []input
}

// OpenReplacement finds the files of other routes for the network of c.
func (c *Contents) OpenReplacement(paths []string) (*Replacement, error) {
	// The options that made the old routes do not apply to the new ones.
	reader := Reader{Options: c.Options, Seed: c.seed, Recalled: c.Recalled}
	reader.Routing = ""
	reader.Planned = ""
	reader.Hosts = 0
	reader.OFC = ""
	reader.Buffer = 0
	reader.Packet = 0
	reader.LinkLatency = 0

	gathered := reader.start(newFamilies())
	if err := gathered.gather(paths); err != nil {
		return nil, err
	}
	r := &Replacement{old: c, reader: reader, gathered: gathered}
	if err := r.refuseIrreplaceable(); err != nil {
		return nil, err
	}
	r.HasOwnNetwork = !gathered.IsEmpty() || slices.ContainsFunc(gathered.inputs, gathered.describesNetwork)

	for _, family := range c.families {
		if family.filesToReload == nil {
			continue
		}
		files, err := family.filesToReload(r)
		if err != nil {
			return nil, err
		}
		r.reloaded = append(r.reloaded, files...)
	}
	return r, nil
}

func (r *Replacement) refuseIrreplaceable() error {
	for _, family := range r.old.families.inReadingOrder() {
		if family.neverReplaced != nil {
			return family.neverReplaced
		}
	}
	for _, family := range r.gathered.families {
		if family.neverReplaced != nil && slices.ContainsFunc(r.gathered.inputs, family.claims) {
			return family.neverReplaced
		}
	}
	return nil
}

func (r *reading) describesNetwork(in input) bool {
	family := r.families.claimant(in)
	return family != nil && (family.lacksNetwork == nil || !family.lacksNetwork(in))
}

// Names lists the paths for a message.
func (r *Replacement) Names() string { return strings.Join(r.gathered.paths, ", ") }

// ReadAlone reads files that have their own network. What has failed or is left out may be gone from that already.
func (r *Replacement) ReadAlone(ctx context.Context) (*Contents, error) {
	r.gathered.Options.Fail = nil
	r.gathered.Options.LeaveOut = nil
	r.gathered.Recalled = true
	return r.gathered.readAll(ctx)
}

// IsComplete reports whether ReadAlone gives the new routes as the hardware would use them.
func (r *Replacement) IsComplete() bool { return r.HasOwnNetwork && r.reloaded == nil }

// RefuseUnloadable refuses routes from ReadAlone that the hardware cannot load in place of the old ones.
func (r *Replacement) RefuseUnloadable(old, replacement *route.Design) error {
	for _, family := range r.old.families {
		if family.refuseReplacement == nil {
			continue
		}
		if err := family.refuseReplacement(old, replacement); err != nil {
			return fmt.Errorf("%s: %w", r.Names(), err)
		}
	}
	return nil
}

// ReadOnOldNetwork reads the new routes with all else that the old files say of the network.
func (r *Replacement) ReadOnOldNetwork(ctx context.Context) (*Contents, error) {
	if r.reloaded == nil {
		r.gathered.network = r.old.Network()
		r.gathered.topology = r.old.topology
		r.gathered.builtIn = "the network"
		return r.gathered.readAll(ctx)
	}

	again := r.reader.start(newFamilies())
	again.paths = r.gathered.paths
	again.inputs = r.reloaded
	again.passOver(r.gathered.PassedOver...)
	return again.readAll(ctx)
}
