package routefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/files/rules"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
)

// WriteNextHops writes the hops that packets between hosts can take. A router's
// rows name the input only where that matters.
func WriteNextHops(w io.Writer, design *route.Design) error {
	if err := checkNextHops(design); err != nil {
		return err
	}
	t, err := rules.Of(design)
	if err != nil {
		return err
	}

	out := &nextHopWriter{Writer: csv.NewWriter(w), table: t, labels: labelsOf(t.Network)}
	for _, outputs := range t.Choices {
		out.choices = append(out.choices, outputsText(outputs, t.LaneCount > 1))
	}
	header := slices.Clone(netfile.OwnNextHopColumns)
	if t.Hashing != route.NoHash {
		header = append(header, "choice")
	}
	if err := out.Write(header); err != nil {
		return err
	}

	// Hosts that are routed alike share rows under their router's name. Forwarding tables keep a row for each entry.
	mayShare := route.ForwardingOf(design) == nil
	for id, host := range t.Network.Hosts() {
		dst := fabric.TerminalID(id)
		neighbours := t.Network.Attached(host.Router)
		name := out.labels.hosts[dst]
		if mayShare && len(neighbours) > 1 && areRoutedAlike(t, neighbours) {
			if dst != neighbours[0] {
				continue
			}
			name = out.labels.routers[host.Router]
		}
		if err := out.writeRows(dst, name); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func areRoutedAlike(t *rules.Table, terminals []fabric.TerminalID) bool {
	for _, other := range terminals[1:] {
		if !maps.Equal(t.Destinations[other].Rules, t.Destinations[terminals[0]].Rules) {
			return false
		}
	}
	return true
}

type nextHopWriter struct {
	*csv.Writer
	table   *rules.Table
	labels  labels
	choices []string // those of the table, as text
}

// writeRows writes the rules for dst, under that name.
func (w *nextHopWriter) writeRows(dst fabric.TerminalID, name string) error {
	var row []string
	for _, list := range w.table.Destinations[dst].Rules {
		for _, rule := range w.table.Rules[list] {
			router := w.labels.routers[rule.Router]
			row = append(row[:0], router, name, inputText(rule.Port), inputText(rule.Lane), w.choices[rule.Choice])
			if w.table.Hashing != route.NoHash {
				row = append(row, "hash")
			}
			if err := w.Write(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// inputText words the port or the lane of a rule.
func inputText(value int32) string {
	switch value {
	case rules.Any:
		return ""
	case rules.AnyHost:
		return "local"
	}
	return strconv.Itoa(int(value))
}

func outputsText(outputs []rules.Output, withLanes bool) string {
	words := make([]string, len(outputs))
	for i, out := range outputs {
		switch {
		case out.Port() == rules.Deliver:
			words[i] = "local"
		case withLanes:
			words[i] = fmt.Sprintf("%d:%d", out.Port(), out.Lane())
		default:
			words[i] = strconv.Itoa(int(out.Port()))
		}
	}
	return strings.Join(words, " ")
}

// checkNextHops refuses a design that next hops cannot state.
func checkNextHops(design *route.Design) error {
	f := design.Fabric()
	for _, t := range f.Terminals() {
		isLeftOut := t.Internal && t.Port != 0 && !f.IsAggregationNode(t)
		if isLeftOut {
			return errors.New("next hops cannot state that some hosts are left out; write json or opensm")
		}
	}
	for dst := range fabric.TerminalID(len(f.Terminals())) {
		if err := checkOneHeader(design, dst); err != nil {
			return err
		}
	}
	return refuseMessages(design)
}

// checkOneHeader requires that all hosts send to a host with one and the same header, and none to another terminal.
func checkOneHeader(design *route.Design, dst fabric.TerminalID) error {
	hosts := fabric.TerminalID(len(design.Fabric().Hosts()))
	_, statesSenders := design.Routing.(senderList)
	var first, headers []route.Header
	for src := range hosts {
		if !design.Fabric().Joins(src, dst) {
			continue
		}
		headers = design.Headers(headers[:0], src, dst)
		if len(headers) == 0 && statesSenders {
			continue // whoever reads the file will judge this pair too, by the rows that there are
		}
		if first == nil {
			first = slices.Clone(headers)
		}

		if dst >= hosts && len(headers) > 0 {
			return fmt.Errorf("next hops have no rows for switch LIDs; leave out %s, or write json or opensm",
				option.SwitchLIDs)
		}
		if dst < hosts && (len(headers) != 1 || headers[0] != first[0]) {
			return errors.New("next hops have one route for each destination, so they cannot state " +
				"several LIDs of a port, tags, service levels that depend on the source, a choice of flows, " +
				"or a Dragonfly's ways around a failed global cable")
		}
	}
	return nil
}

// ConfirmNextHops refuses a file of next hops that does not state the routes of meant.
func ConfirmNextHops(file netfile.File, meant *route.Design) error {
	f, err := withLabels(meant.Fabric())
	if err != nil {
		return err
	}
	read, err := netfile.ReadNextHops([]netfile.File{file}, &netfile.Topology{Fabric: f})
	if err != nil {
		return err
	}
	return sameDecisions(read, meant, false)
}
