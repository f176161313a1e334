package files

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/ethernet"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/textio"
)

// ethernetFamily is a folder for each switch. Its files wait for the other families, as a topology may stand in for LLDP.
var ethernetFamily = family{claims: func(in input) bool { return in.ofSwitch != "" || ethernet.Recognize(in.Head) != "" },
	read: func(_ context.Context, c *reading, files []input) error {
		c.switchFiles = files
		return nil
	}}

var neededName = regexp.MustCompile(`(?i)route|lldp`)

// switchFolder lists the files of a folder, if it is a switch's. Their heads are dropped, as there may be thousands.
func (c *reading) switchFolder(folder string) (files []input, err error) {
	entries, _ := os.ReadDir(folder)
	var others []string
	var unread error
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if info, err := os.Stat(path); strings.HasPrefix(entry.Name(), ".") || err == nil && !info.Mode().IsRegular() {
			others = append(others, path)
			continue
		}
		source, err := textio.Peek(path)
		if err != nil {
			unread = cmp.Or(unread, err)
		} else if kind := ethernet.Recognize(source.Head); kind != "" {
			source.Head = nil
			files = append(files, input{Source: source, ofSwitch: kind})
		} else if others = append(others, path); neededName.MatchString(entry.Name()) && len(bytes.Trim(source.Head, "[] \t\n")) > 0 || ethernet.Resembles(source.Head) {
			unread = cmp.Or(unread, textio.Errorf(path, 1, "it is not the output of `ip route` or `lldpctl -f json`, or it is cut off; move it away if it is no part of the capture"))
		}
	}
	if files == nil {
		return nil, nil
	}
	c.PassedOver = append(c.PassedOver, others...)
	return files, unread
}

func (c *reading) readCapture(ctx context.Context) (err error) {
	if c.switchFiles == nil {
		return nil
	}
	if c.Design != nil || c.Fabric != nil && c.topology == nil || c.scriptPath != "" {
		return c.refuseSecond(c.switchFiles[0].Name)
	}
	opt := ethernet.Options{Plan: c.topology, PlanName: c.topologyName}
	for _, text := range c.Subnets {
		prefix, err := ethernet.ParsePrefix(strings.TrimSpace(text))
		opt.Subnets = append(opt.Subnets, prefix)
		if err != nil {
			return fmt.Errorf("%s: %w", option.Subnets, err)
		}
	}
	var files []ethernet.File
	for _, in := range c.switchFiles {
		files = append(files, ethernet.File{Source: in.Source, Kind: cmp.Or(in.ofSwitch, ethernet.Recognize(in.Head))})
		c.used(in.Name, string(files[len(files)-1].Kind))
	}
	if c.capture, err = ethernet.Read(ctx, files, opt); err != nil {
		return err
	}
	if c.topology != nil && !c.capture.UsedPlan {
		c.Scope.Assume("the cables are those that LLDP shows; %s is set aside", c.topologyName)
	}
	c.OperationalLanes = 1 // the one lossless priority
	c.Fabric, c.Scope, c.topology, c.isAnynet = c.capture.Fabric, c.Scope.With(c.capture.Scope), nil, false
	return nil
}

// routeCapture takes the routes as they are, unless something has failed or a model is asked for.
func (c *reading) routeCapture() error {
	damaged := len(c.Fabric.Channels()) != len(c.whole.Channels()) || len(c.Fabric.Terminals()) != len(c.whole.Terminals())
	c.Algorithm = ""
	c.Settles = cmp.Or(c.Settle, ethernet.Shortest)
	switch {
	case c.Options.Routing != "":
		return fmt.Errorf("%s is for a network without routes, and a capture has its own; %s computes them anew", option.Routing, option.Settle)
	case c.Settles != ethernet.Shortest && c.Settles != ethernet.UpDown:
		return fmt.Errorf("routes settle as %s or %s, not as %.40q", ethernet.Shortest, ethernet.UpDown, c.Settle)
	case c.Settle == "" && !damaged:
		c.Design = c.capture.Captured(c.Fabric)
		return nil
	}
	roots, err := c.findRoots()
	if slices.ContainsFunc(roots, func(r fabric.RouterID) bool { return int(r) >= c.Fabric.Switches() }) {
		return fmt.Errorf("%s takes switches", option.Roots)
	}
	c.Design = c.capture.Settled(c.Fabric, c.Settle, roots)
	return err
}

// UpDown is a capture whose routes settle only up and then down.
func (c *Contents) UpDown() *Contents {
	other, reader := *c, *c.unrouted.Reader
	reader.Settle, other.unrouted = ethernet.UpDown, c.unrouted.clone()
	other.unrouted.Reader = &reader
	return &other
}
