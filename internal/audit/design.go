package audit

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/textio"
)

// loadDesign reads the design under the options that its evidence records, if it records any.
func (a *audit) loadDesign(ctx context.Context, reading json.RawMessage) (*assemble.Design, error) {
	if len(a.paths) == 0 {
		return nil, fmt.Errorf("%s is a %s: name the files that it was made for after it", a.source.Name, a.found.Evidence)
	}

	loader := a.loader
	loader.Recalled = !a.hasOptions()
	if reading != nil {
		opt, err := recordedOptions(reading, loader.Options)
		if err != nil {
			return nil, textio.Errorf(a.source.Name, 0, `"reading" is damaged, or from a later release: %v`, err)
		}
		loader.Options = opt
	}

	design, err := loader.Load(ctx, a.paths)
	if err != nil {
		return nil, err
	}
	if design.Routes == nil {
		return nil, fmt.Errorf("%s: a topology without routes; add those that the evidence was made for",
			strings.Join(a.paths, ", "))
	}

	// The evidence may have chosen the routing, so the finding names it. An anynet file says so itself.
	if design.Algorithm != "" && design.Algorithm != "BookSim" {
		design.Assume("the routes are those of %s", design.Algorithm)
	}
	return design, nil
}

// recordedOptions lays the options of some evidence over the given ones.
// Only the given routing, lanes, hosts and failures take precedence.
func recordedOptions(reading json.RawMessage, given files.Options) (files.Options, error) {
	opt := given
	opt.Aggregation = "hosts" // evidence that sets aggregation nodes aside says so
	opt.Fail = nil            // or the decoder would write into the given list

	decoder := json.NewDecoder(bytes.NewReader(reading))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&opt); err != nil {
		return files.Options{}, err
	}

	// Evidence sets aside no OFC plan in the files but the one that it names.
	opt.Replaces = cmp.Or(opt.Replaces, "none")

	opt.Routing = cmp.Or(given.Routing, opt.Routing)
	opt.Lanes = cmp.Or(given.Lanes, opt.Lanes)
	opt.Hosts = cmp.Or(given.Hosts, opt.Hosts)
	if given.Fail != nil {
		opt.Fail = given.Fail
	}
	return opt, nil
}
