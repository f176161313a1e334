package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/safefile"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

func newVerify(a *app) *cobra.Command {
	var reading boomgate.ReadOptions
	var files evidenceFiles
	opt := verify.Options{Worth: true, Classes: true}
	cmd := &cobra.Command{
		Use:   "verify NETWORK…",
		Short: "Prove a routing deadlock-free, or show why it is not",
		Long: `Verify builds the channel dependency graph of a routing, and proves that every
packet arrives and none can deadlock, or shows a counterexample.

Give files in any order, or a folder, gzipped or not. Each is known by its content:

  full mesh     a table (JSON), a route list (src,dst,via), or memory images
                with their port map, if they have one
  InfiniBand    ibnetdiscover, iblinkinfo or opensm-subnet.lst, with opensm.fdbs,
                opensm-lfts.dump, dump_fts or ibroute output; path SLs, SL-to-VL maps,
                multicast tables, opensm.conf
  Ethernet      a folder for each switch, with the output of "ip route" and of
                "lldpctl -f json"; a topology with port names may stand in for LLDP
  any network   DOT, GraphML, BookSim anynet or an edge list, with next hops
                (router,destination,next) or paths (src,dst,path); a file from "route"
  traffic       flows (src,dst,class,reply) or the messages of a protocol
                (message,src,dst,class,causes) restrict any of these

A topology may also be a built-in name, and --routing may take the place of its
routes. "boomgate route --help" lists both. --routing also takes a Starlark script,
which may call circuits in AIGER.

Exit status: 0 proved, 1 refuted, 2 bad input, 3 undecided.`,
		Example: `  boomgate verify table.json --require node --certificate proof.json
  boomgate verify ibnetdiscover.txt opensm-lfts.dump
  boomgate verify mesh.dot next-hops.csv --flow-control wormhole
  boomgate verify torus:8x8 --routing dor
  boomgate verify mesh:16x16 --routing mine.star protocol.csv`,
		Args: needPaths("the files, the folder or the built-in topology to verify"),
	}
	judgeFlags(cmd, &opt)
	cmd.Flags().StringVar(&files.certificate, "certificate", "", "write the evidence to this `FILE`, for \"check\"")
	cmd.Flags().StringVar(&files.graph, "dot", "", "write the dependency graph to this `FILE` as DOT")
	cmd.Flags().StringVar(&files.cycle, "dot-cycle", "", "write only the cycle to this `FILE` as DOT")
	designFlags(cmd, &reading)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if err := a.willWrite(files.certificate, files.graph, files.cycle); err != nil {
			return err
		}
		design, err := a.load(cmd.Context(), paths, reading)
		if err != nil {
			return err
		}
		opt.Certificate = files.certificate != ""
		v, err := boomgate.Verify(cmd.Context(), design, opt)
		if err != nil {
			return err
		}
		if err := files.write(cmd.Context(), v); err != nil {
			return err
		}
		return a.answerVerdict(v, func(p *printer) { files.report(p, v) })
	}
	return cmd
}

// judgeFlags adds the flags that say what a verdict must hold for.
func judgeFlags(cmd *cobra.Command, opt *verify.Options) {
	choiceFlag(cmd, &opt.Require, "require", "also demand that a full-mesh table meets the bound for each", mesh.Node, mesh.Pair)
	flowControlFlag(cmd, &opt.FlowControl)
}

func flowControlFlag(cmd *cobra.Command, flow *route.FlowControl) {
	choiceFlag(cmd, flow, "flow-control", "what the routers use (default: that of an OFC plan, or prove the first two)", route.CutThrough, route.Wormhole, route.Bubble)
}

// evidenceFiles are the paths of what verify can write beside its verdict.
type evidenceFiles struct{ certificate, graph, cycle string }

func (f evidenceFiles) write(ctx context.Context, v *boomgate.Verification) error {
	type output struct {
		path  string
		write func(io.Writer) error
	}
	// The graph comes first because it alone can be refused, as too large.
	outputs := []output{{path: f.graph, write: v.WriteGraphDOT}, {path: f.cycle, write: v.WriteCycleDOT}}
	if v.Certificate != nil {
		outputs = append(outputs, output{path: f.certificate, write: v.Certificate.Write})
	}
	for _, out := range outputs {
		if out.path == "" {
			continue
		}
		if err := safefile.Write(ctx, out.path, out.write); err != nil {
			return err
		}
	}
	return nil
}

func (f evidenceFiles) report(p *printer, v *boomgate.Verification) {
	if f != (evidenceFiles{}) {
		p.line("")
	}
	p.wrote("the graph", f.graph)
	p.wrote("the cycle", f.cycle)
	if v.Certificate != nil {
		p.wrote("the certificate", f.certificate)
	} else if f.certificate != "" {
		p.line("No certificate was written, as nothing was shown.")
	}
}
