package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

// meshFlags are the flags of generate and search, which both make a table for a full mesh.
type meshFlags struct {
	demands  mesh.Spec // without what has failed
	failed   []string
	from     string
	to       destination
	evidence evidenceFiles
	// startNotes says what was set aside in the table of --from.
	startNotes []string
}

func (f *meshFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	routersFlag(cmd, &f.demands.Routers, fmt.Sprintf("routers in the full mesh, at most %d", limits.MeshRouters))
	failFlag(cmd, &f.failed, "what has failed, as a `LIST` of cables (A-B or A@PORT) and routers, by numbers")
	flags.Func("fail-router", "as --fail, for a `LIST` of routers alone", f.failRouters)
	flags.Var(detourList{&f.demands.Allow}, "allow", "detours that must be legal")
	flags.Var(detourList{&f.demands.Forbid}, "forbid", "detours that must be illegal")
	inputFlag(cmd, &f.from, "from", "start from this `TABLE` or route list, and keep its failures")

	f.to.addFlags(cmd, files.JSON, files.CSV, files.Memh, files.SystemVerilog, files.CHeader)
	certificateFlag(cmd, &f.evidence.certificate, "write the evidence of the table's proof to this `FILE`, for \"check\"")
	bundleFlag(cmd, &f.evidence.bundle)
}

func (f *meshFlags) failRouters(text string) error {
	names, err := splitNames(text)
	for _, name := range names {
		if len(routerNumbers(name, "-")) != 1 {
			return fmt.Errorf("%q is not a router's number; --fail takes cables too", name)
		}
	}
	f.failed = append(f.failed, names...)
	return err
}

// hasSize reports whether a flag says how many routers there are.
func (f *meshFlags) hasSize(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("routers") || f.from != ""
}

// spec is the mesh with its failures and demands. The words of --fail mean what they would
// for the finished table, whose routers are named by numbers and whose port p leads to router p.
func (f *meshFlags) spec() (mesh.Spec, error) {
	spec := f.demands
	if err := refuseUnmappedPorts(f.failed, f.to.opt.PortMap); err != nil {
		return spec, err
	}
	for _, word := range f.failed {
		if strings.Contains(word, "->") || strings.Contains(word, "→") {
			return spec, fmt.Errorf("--fail: %q is one direction, and a table is built only for whole cables; "+
				"fail both directions, as in A-B", word)
		}
		switch routers := routerNumbers(word, "-", "@", ":"); len(routers) {
		case 1:
			spec.FailedRouters = append(spec.FailedRouters, routers[0])
		case 2:
			spec.FailedCables = append(spec.FailedCables, mesh.Cable{A: routers[0], B: routers[1]})
		default:
			return spec, fmt.Errorf("--fail: %q is neither a router's number nor a cable such as 0-1", word)
		}
	}
	return spec, nil
}

// refuseUnmappedPorts is for a plain mesh, whose port p leads to router p only until a port map says otherwise.
func refuseUnmappedPorts(failed []string, portMap string) error {
	for _, word := range failed {
		if portMap != "" && len(routerNumbers(word, "@", ":")) == 2 {
			return fmt.Errorf("--fail: %q names a port, and --port-map gives the ports other numbers; "+
				"name the cable by its two routers, as in A-B", word)
		}
	}
	return nil
}

// routerNumbers reads numbers that are joined by one of the separators. It is nil if word is anything else.
func routerNumbers(word string, separators ...string) []int {
	parts := []string{word}
	for _, separator := range separators {
		if strings.Contains(word, separator) {
			parts = strings.Split(word, separator)
		}
	}

	var routers []int
	for _, part := range parts {
		router, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil {
			return nil
		}
		routers = append(routers, router)
	}
	return routers
}

// prepare checks the files of the table and its evidence before the work.
func (f *meshFlags) prepare(a *app) error {
	if err := f.to.prepare(a); err != nil {
		return err
	}
	if err := a.willWrite(f.evidence.certificate, f.evidence.bundle); err != nil {
		return err
	}
	if err := f.evidence.checkBundle(f.bundleOptions()); err != nil {
		return err
	}
	return a.spare(f.to.opt.PortMap)
}

func (f *meshFlags) bundleOptions() boomgate.BundleOptions {
	return boomgate.BundleOptions{PortMap: f.to.opt.PortMap, Inputs: []string{f.from}}
}

// loadStart reads the table of --from, if there is one. Only the new table may replace it.
func (f *meshFlags) loadStart(ctx context.Context, a *app) (*route.Table, error) {
	if f.from == "" {
		return nil, nil
	}
	isTheTable := func(output string) bool { return output == f.to.path }
	others := &app{outputs: slices.DeleteFunc(slices.Clone(a.outputs), isTheTable)}
	design, err := others.load(ctx, []string{f.from}, boomgate.ReadOptions{})
	if err != nil {
		return nil, err
	}
	table := route.TableOf(design.Routing)
	if table == nil {
		return nil, fmt.Errorf("%s is not a full-mesh table or a route list", f.from)
	}

	f.startNotes = design.Scope.Assumptions()
	isImage := slices.ContainsFunc(design.Files, func(file boomgate.InputFile) bool { return file.Kind == "memory image" })
	if table.Plan() != nil || !table.IsPlain() || isImage {
		f.startNotes = append(f.startNotes,
			"only the detours and failures of "+f.from+" are taken over, and no OFC plan, names or ports")
	}
	return table, nil
}

// save writes the table and its evidence. The best so far is written after an interrupt too.
func (f *meshFlags) save(ctx context.Context, v *boomgate.Verification) error {
	ctx = context.WithoutCancel(ctx)
	v.Assumptions = append(v.Assumptions, f.startNotes...)
	if err := f.evidence.writeBundle(ctx, v, f.bundleOptions()); err != nil {
		return err
	}
	if err := f.to.save(ctx, v); err != nil {
		return err
	}
	return f.evidence.write(ctx, v)
}

// report says what save wrote.
func (f *meshFlags) report(p *printer) {
	f.to.report(p)
	p.wrote("the certificate", f.evidence.certificate)
	p.wrote("the bundle", f.evidence.bundle)
}

// detourList is a list such as 0-1-2,3-4-5, which may be given in several parts.
type detourList struct{ detours *[]mesh.Detour }

func (detourList) String() string { return "" }
func (detourList) Type() string   { return "S-M-D,…" }

func (l detourList) Set(text string) error {
	words, err := splitNames(text)
	for _, word := range words {
		routers := routerNumbers(word, "-")
		if len(routers) != 3 {
			return fmt.Errorf("%q is not of the form S-M-D, with router numbers", word)
		}
		*l.detours = append(*l.detours, mesh.Detour{Src: routers[0], Via: routers[1], Dst: routers[2]})
	}
	return err
}
