// Package showtest lets the tests of a reader state what it read in a few lines of text.
package showtest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/internal/textio"
)

// Claims lists the formats that claim a file.
func Claims(formats []switchfile.Format, text string) (claims []switchfile.Format) {
	const signLength = 4096
	for _, format := range formats {
		if format.Matches([]byte(text[:min(len(text), signLength)])) {
			claims = append(claims, format)
		}
	}
	return claims
}

// Read reads the files of one switch, each of which exactly one format must claim.
func Read(t testing.TB, formats []switchfile.Format, texts ...string) (*switchfile.Switch, error) {
	t.Helper()
	sw := switchfile.New("leaf", &switchfile.Prefixes{})
	for _, text := range texts {
		claims := Claims(formats, text)
		if len(claims) != 1 {
			t.Fatalf("%d formats claim %.300s", len(claims), text)
		}
		if err := ReadAs(t, claims[0], sw, text); err != nil {
			return sw, err
		}
	}
	return sw, nil
}

// ReadAs reads a file whether or not the format claims it.
func ReadAs(t testing.TB, format switchfile.Format, sw *switchfile.Switch, text string) error {
	file, err := textio.Peek(testenv.File(t, "output", text))
	if err != nil {
		return err
	}
	return format.Read(sw, file)
}

// Want compares lines, but for the white space round them.
func Want(t testing.TB, got []string, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if !slices.Equal(got, lines) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

// WantRefusal demands an error for a line of a file.
func WantRefusal(t testing.TB, err error, line int, cause string) {
	t.Helper()
	refusal, isPlaced := errors.AsType[*textio.Error](err)
	if !isPlaced || refusal.Line != line || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q on line %d", err, cause, line)
	}
}

// Routes has a line for each, much as ip prints it, without the metric.
func Routes(sw *switchfile.Switch) (lines []string) {
	for _, route := range sw.Routes {
		action := sw.Actions[route.Action]
		var line sentence
		line.add(action.Type != switchfile.Unicast, action.Type)
		line.add(true, sw.Prefixes.All[route.Prefix])
		line.add(action.From.IsValid(), "from", action.From)
		line.add(route.Table != switchfile.MainTable, "table", sw.Tables[route.Table])
		line.add(action.Protocol != "", "proto", action.Protocol)
		line.add(action.Source.IsValid(), "src", action.Source)
		line.add(action.Chip == switchfile.InChip, "in-chip")
		line.add(action.Chip == switchfile.NotInChip, "not-in-chip")
		for _, hop := range action.Hops {
			line.addHop(hop)
		}
		line.add(action.Unknown != "", "?", action.Unknown)
		lines = append(lines, strings.Join(line, " "))
	}
	return lines
}

var kindNames = map[switchfile.LinkKind]string{
	switchfile.Plain: "plain", switchfile.Loopback: "loopback", switchfile.Bond: "bond", switchfile.Bridge: "bridge",
	switchfile.VLAN: "vlan", switchfile.VRF: "vrf", switchfile.Tunnel: "tunnel", switchfile.Foreign: "foreign",
}

// Links has a line for each, in the order of their names.
func Links(sw *switchfile.Switch) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(sw.Links)) {
		link := sw.Links[name]
		line := sentence{name, cmp.Or(kindNames[link.Kind], "other")}
		line.add(link.VLAN != 0, link.VLAN)
		line.add(link.Parent != "", "on", link.Parent)
		line.add(link.Master != "", "master", link.Master)
		line.add(link.Table != "", "table", link.Table)
		line.add(link.Local.IsValid(), "local", link.Local)
		line.add(link.MayFilter, "filters")
		line.add(link.IsDown, "down")
		line.add(len(link.Addresses) > 0, link.Addresses)
		lines = append(lines, strings.Join(line, " "))
	}
	return lines
}

type sentence []string

func (s *sentence) add(isWanted bool, words ...any) {
	if isWanted {
		*s = append(*s, strings.TrimSuffix(fmt.Sprintln(words...), "\n"))
	}
}

func (s *sentence) addHop(hop switchfile.Hop) {
	s.add(true, "|")
	s.add(hop.HasGateway(), hop.Gateway)
	s.add(hop.Dev != "", hop.Dev)
	s.add(hop.Tunnel.IsValid(), "vtep", hop.Tunnel)
	s.add(hop.IsOnLink, "onlink")
	s.add(hop.IsLinkDown, "linkdown")
	s.add(hop.IsEncapsulated, "encap")
}

// Fuzz demands that no file makes a format panic, or gives what a [switchfile.Switch] may not hold.
func Fuzz(f *testing.F, formats []switchfile.Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if claims := Claims(formats, text); len(claims) > 1 {
			t.Errorf("both %s and %s claim the file", claims[0].Kind, claims[1].Kind)
		}
		file, err := textio.Peek(testenv.File(t, "output", text))
		if err != nil {
			return
		}
		for _, format := range formats {
			sw := switchfile.New("leaf", &switchfile.Prefixes{})
			err := format.Read(sw, file)
			if _, isPlaced := errors.AsType[*textio.Error](err); err != nil && !isPlaced {
				t.Errorf("%s names no file in %v", format.Kind, err)
			}
			if err == nil {
				checkSwitch(t, sw)
			}
		}
	})
}

func checkSwitch(t *testing.T, sw *switchfile.Switch) {
	for _, line := range append(Routes(sw), Links(sw)...) {
		if line != textio.Printable(line) {
			t.Errorf("%q is not printable", line)
		}
	}
	leadsNowhere := func(hop switchfile.Hop) bool { return hop.Dev == "" && !hop.Tunnel.IsValid() }
	for _, action := range sw.Actions {
		lacksHops := action.Type == switchfile.Unicast && len(action.Hops) == 0 && action.Unknown == ""
		if action.Type == "" || lacksHops || slices.ContainsFunc(action.Hops, leadsNowhere) {
			t.Errorf("%+v does not say where packets go", action)
		}
	}
}
