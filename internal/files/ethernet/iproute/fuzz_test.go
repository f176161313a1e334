package iproute

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
	"github.com/boomgate/boomgate/internal/textio"
)

type jsonObject = map[string]any

// seed adds samples that the reader must accept, as one that is refused would test nothing.
func seed(f *testing.F, s scratch, read reader, names ...string) {
	f.Helper()
	for _, name := range names {
		s.must(f, read, sample(f, name))
		f.Add(sample(f, name))
	}
}

func wantPrintable(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if name != textio.Printable(name) {
			t.Errorf("%q could steer a terminal", name)
		}
	}
}

// wantSoundRoutes demands what the later steps rely on.
func wantSoundRoutes(t *testing.T, sw *switchfile.Switch) {
	t.Helper()
	for _, prefix := range sw.Prefixes.All {
		if !prefix.IsValid() || prefix != prefix.Masked() {
			t.Errorf("%v is no prefix", prefix)
		}
	}
	wantPrintable(t, sw.Tables...)
	for _, action := range sw.Actions {
		wantPrintable(t, action.Protocol, action.Unknown)
		if action.Type == "" || action.Type == switchfile.Unicast && (action.Hops == nil) == (action.Object == 0) {
			t.Errorf("it is not clear what %+v does", action)
		}
		for _, hop := range action.Hops {
			wantPrintable(t, hop.Dev)
			if hop.Dev == "" {
				t.Errorf("%+v has no interface", hop)
			}
		}
	}
}

func hopAsJSON(hop switchfile.Hop) jsonObject {
	flags := []string{}
	for flag, isSet := range map[string]bool{"dead": hop.IsDead, "linkdown": hop.IsLinkDown, "onlink": hop.IsOnLink} {
		if isSet {
			flags = append(flags, flag)
		}
	}
	object := jsonObject{"dev": hop.Dev, "flags": flags}
	if hop.HasGateway() {
		object["gateway"] = hop.Gateway.String()
	}
	if hop.IsEncapsulated {
		object["encap"] = jsonObject{"encap_type": "mpls"}
	}
	return object
}

func routeAsJSON(sw *switchfile.Switch, route switchfile.Route) jsonObject {
	action := sw.Actions[route.Action]
	hops := []jsonObject{}
	for _, hop := range action.Hops {
		hops = append(hops, hopAsJSON(hop))
	}
	chipFlags := [][]string{
		switchfile.Unmarked: {}, switchfile.InChip: {"trap"}, switchfile.NotInChip: {"rt_offload_failed"},
	}
	object := jsonObject{
		"type": action.Type, "dst": sw.Prefixes.All[route.Prefix], "table": sw.Tables[route.Table],
		"metric": route.Metric, "protocol": action.Protocol, "nhid": action.Object, "nexthops": hops,
		"flags": chipFlags[action.Chip],
	}
	if action.HasTOS {
		object["tos"] = "0x10"
	}
	if action.From.IsValid() {
		object["from"] = action.From
	}
	if action.Source.IsValid() {
		object["prefsrc"] = action.Source
	}
	return object
}

func wantSameRoutes(t *testing.T, how string, got *switchfile.Switch, want string) {
	t.Helper()
	if showRoutes(got) != want {
		t.Errorf("%s the routes are\n%s\nand not\n%s", how, showRoutes(got), want)
	}
}

// FuzzRoutesAsText holds the reader against that of JSON, and the usual layout against that of ip -oneline.
func FuzzRoutesAsText(f *testing.F) {
	s := newScratch(f)
	seed(f, s, readRouteText, "route.txt", "route-details.txt")
	f.Add("root@leaf0:~# ip route\n\x1b[35m10.0.0.0/8\x1b[0m nhid 7\nunreachable default metric 8192\n")
	f.Add("::1\n\tnexthop dev a trap\n\tnexthop dev b dead\n::2\n\tnexthop dev a trap\n    cache\n")
	f.Fuzz(func(t *testing.T, text string) {
		sw, err := s.try(t, readRouteText, text)
		if err != nil {
			return
		}
		wantSoundRoutes(t, sw)
		routes := showRoutes(sw)

		if !strings.Contains(routes, "Unknown") {
			list := []jsonObject{}
			for _, route := range sw.Routes {
				list = append(list, routeAsJSON(sw, route))
			}
			written, err := json.Marshal(list)
			if err != nil {
				t.Fatal(err)
			}
			wantSameRoutes(t, "as JSON", s.must(t, readRouteJSON, string(written)), routes)
		}

		// A joined line could vanish behind a comment or a prompt, or lose the ending that shows it whole.
		hasComment := strings.ContainsAny(text, "#$") || strings.Contains(text, "//")
		if utf8.ValidString(text) && !hasComment && strings.HasSuffix(text, "\n") {
			oneLine := strings.ReplaceAll(text, "\n\tnexthop", "\\\tnexthop")
			wantSameRoutes(t, "on one line", s.must(t, readRouteText, oneLine), routes)
		}
	})
}

// FuzzRoutesAsJSON holds the quick way against the careful one: only compact text is abridged and remembered.
func FuzzRoutesAsJSON(f *testing.F) {
	s := newScratch(f)
	seed(f, s, readRouteJSON, "route.json", "route-details.json")
	f.Add(jsonTable(3, 2, 2))
	f.Fuzz(func(t *testing.T, text string) {
		sw, err := s.try(t, readRouteJSON, text)
		if err != nil {
			return
		}
		wantSoundRoutes(t, sw)
		var compact bytes.Buffer
		if !utf8.ValidString(text) || json.Compact(&compact, []byte(text)) != nil {
			return // such as several lists in a row
		}
		wantSameRoutes(t, "when compact", s.must(t, readRouteJSON, compact.String()), showRoutes(sw))
		if !strings.Contains(text, `\`) {
			spaced := strings.NewReplacer(`{"dst":`, `{"dst" :`, `,"dst":`, `,"dst" :`, `,"nexthops":`, `,"nexthops" :`)
			wantSameRoutes(t, "with spaces", s.must(t, readRouteJSON, spaced.Replace(text)), showRoutes(sw))
		}
	})
}

// FuzzOtherFiles gives each input to every other reader, and lets at most one format claim it.
func FuzzOtherFiles(f *testing.F) {
	s := newScratch(f)
	seed(f, s, readRuleText, "rule.txt")
	seed(f, s, readRuleJSON, "rule.json")
	seed(f, s, readObjectText, "nexthop.txt")
	seed(f, s, readObjectJSON, "nexthop.json")
	seed(f, s, readLinkText, "link.txt", "address-oneline.txt")
	seed(f, s, readLinkJSON, "link.json")
	f.Add(textLink("vxlan id 7 remote 10.0.0.2\n    vrf_slave table 7\n    inet 10.0.0.1 peer 10.0.0.2/30\n"))
	f.Add("[" + linkItem("vlan", `"id":7`) + "]")
	f.Add(`[{"ifname":"a","vlans":[{"vlan":1,"flags":["PVID"]},{"vlan":7,"vlanEnd":9}]}]`)
	readers := []reader{
		readRuleText, readRuleJSON, readObjectText, readObjectJSON, readLinkText, readLinkJSON, readVLANJSON,
	}
	f.Fuzz(func(t *testing.T, text string) {
		if formats := claimants(text); len(formats) > 1 {
			t.Errorf("it is claimed by %v", formats)
		}
		for _, read := range readers {
			if sw, err := s.try(t, read, text); err == nil {
				wantSoundRules(t, sw)
				wantSoundObjects(t, sw)
				wantSoundLinks(t, sw)
			}
		}
	})
}

func wantSoundRules(t *testing.T, sw *switchfile.Switch) {
	t.Helper()
	for _, list := range sw.RuleLists {
		for i, rule := range list {
			wantPrintable(t, rule.In, rule.Out, rule.Table, rule.Unknown)
			needsTable := rule.Action == switchfile.Lookup && !rule.ForVRF
			if rule.Unknown == "" && needsTable != (rule.Table != "") || i > 0 && rule.Priority < list[i-1].Priority {
				t.Errorf("%+v has the wrong table or place", rule)
			}
		}
	}
}

func wantSoundObjects(t *testing.T, sw *switchfile.Switch) {
	t.Helper()
	for id, object := range sw.Objects {
		wantPrintable(t, object.Hop.Dev, object.Unknown)
		if id == 0 || object.Hop.Dev == "" && object.Members == nil && !object.IsBlackhole && object.Unknown == "" {
			t.Errorf("it is not clear what the object %d does: %+v", id, object)
		}
	}
}

func wantSoundLinks(t *testing.T, sw *switchfile.Switch) {
	t.Helper()
	for name, link := range sw.Links {
		wantPrintable(t, name, link.Master, link.Parent, link.Table)
		_, hasMaster := sw.Links[link.Master]
		needsParent := link.Kind == switchfile.VLAN || link.Kind == switchfile.Alias
		if name == "" || hasMaster != (link.Master != "") || needsParent != (link.Parent != "") {
			t.Errorf("%q has the wrong master or parent: %+v", name, link)
		}
	}
}
