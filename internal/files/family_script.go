package files

import (
	"cmp"
	"context"
	"strings"

	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/route"
)

// IsScript reports whether the name of a routing is the path of a script.
func IsScript(routing string) bool { return strings.ContainsAny(routing, `./\`) }

// scriptFamily is a script among the paths, which stands for Options.Routing. Package assemble runs it.
type scriptFamily struct{}

func (f scriptFamily) traits() familyTraits {
	return familyTraits{
		gapInStray:   f.gapInStray,
		lacksNetwork: func(input) bool { return true },
	}
}

func (scriptFamily) claims(in input) bool { return ending(in.Name) == "star" }

func (scriptFamily) read(_ context.Context, r *reading, files []input) error {
	named := r.Options.Routing
	for _, in := range files {
		isOtherNamed := named != "" && named != in.Name && !r.Recalled
		switch {
		case !in.named:
			r.passOver(in.Name)
		case r.Script != "" || isOtherNamed:
			return textio.Errorf(in.Name, 0, "it is a routing, and so is %s; give one at a time", cmp.Or(r.Script, named))
		default:
			r.Script = in.Name
		}
	}
	return nil
}

// gapInStray withholds a proof of a network's default routing where a script lies beside it, which may be meant.
func (f scriptFamily) gapInStray(r *reading, file stray) *route.Caveat {
	hasDefault := r.OwnRouting != nil && r.OwnRouting.RefusesOthers == nil
	takesDefault := hasDefault && r.Routes == nil && r.Script == "" && r.Options.Routing == ""
	if !takesDefault || file.isBelow || !f.claims(file.input) {
		return nil
	}
	return new(unnamedGap(file.Name, "is a routing", "the script is not the routing"))
}
