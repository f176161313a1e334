// Package report writes a verdict as one HTML file that needs no network and no
// script, and lays out the curves of a sweep.
package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

//go:embed page.html
var pageTemplate string

// What keeps a page readable and small, whatever the size of the network.
const (
	mostRows    = 100
	mostBusiest = 10
	mostRouters = 24 // of one route
	longestName = 120
)

// Page is what a report shows. It has a Result, or Curves, or both.
type Page struct {
	Result  *verify.Result
	Routing *route.Design // that Result speaks of
	Files   []File
	// Recheck holds the commands that repeat the verdict.
	Recheck []string
	Curves  []Curves
	Version string
}

// File is an input, with the digest of its bytes if they could be read again.
type File struct{ Path, Kind, SHA256 string }

// Curves is the plot of one sweep.
type Curves struct {
	Name string
	SVG  []byte
}

// view is a Page with its pictures.
type view struct {
	Page
	Hosts        int // of a network that is no full mesh
	Network      *drawing
	Pairs, Loads *heatMap
	Spread       *histogram
	LoadSpread   *histogram
	Busiest      []channelLoad
}

type channelLoad struct {
	From, To string
	Port     fabric.Port
	Load     string
}

// Write writes the page. Every name passes through html/template, and so stays text.
func Write(w io.Writer, page Page) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"number":      number,
		"roundedDown": roundedDown,
		"name":        shortened,
		"route":       routeText,
		"ring":        verify.RingText,
		"svg":         func(svg []byte) template.URL { return dataURL("image/svg+xml", svg) },
		"inc":         func(i int) int { return i + 1 },
		"wholeResult": option.WholeResult.String,
		"mostRows":    func() int { return mostRows },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	v := &view{Page: page}
	switch {
	case page.Result == nil:
	case route.TableOf(page.Routing) != nil:
		v.addMesh()
	default:
		v.addFabric()
	}
	return t.Execute(w, v)
}

func (v *view) addMesh() {
	t := route.TableOf(v.Routing)
	n := t.Routers()
	v.Network = drawMesh(t, v.Result)
	pairs := grid{
		rows:       n,
		columns:    n,
		rowName:    "source",
		columnName: "destination",
		keepLowest: true,
		at: func(src, dst int) (float64, bool) {
			return float64(v.Result.PairDetours[src*n+dst]), src != dst && !t.Failed(src) && !t.Failed(dst)
		},
	}
	v.Pairs, v.Spread = pairs.heatMap(), pairs.histogram("legal detours", "pairs")
	if worth := v.Result.Worth; worth != nil {
		loads := grid{
			rows:       n,
			columns:    n,
			rowName:    "from router",
			columnName: "to router",
			at: func(a, b int) (float64, bool) {
				return worth.ChannelLoads[a*n+b], t.Linked(a, b)
			},
		}
		v.Loads, v.LoadSpread = loads.heatMap(), loads.histogram("load", "channels")
	}
}

func (v *view) addFabric() {
	f := v.Routing.Fabric()
	v.Network, v.Hosts = drawFabric(f, v.Result), len(f.Hosts())
	if v.Result.LinkLoads == nil || len(f.Channels()) == 0 {
		return
	}
	paths := v.Result.ChannelPaths
	cabled := map[fabric.Port]bool{}
	for _, c := range f.Channels() {
		cabled[c.FromPort] = true
	}
	ports := slices.Sorted(maps.Keys(cabled))
	loads := grid{
		rows:        len(f.Routers()),
		columns:     len(ports),
		rowName:     "router",
		columnName:  "port",
		rowLabel:    func(r int) string { return f.Routers()[r].Name },
		columnLabel: func(i int) string { return fmt.Sprint(ports[i]) },
		at: func(r, i int) (float64, bool) {
			if c, _ := f.AtPort(fabric.RouterID(r), ports[i]); c != fabric.NoChannel {
				return float64(paths[c]), true
			}
			return 0, false
		},
	}
	v.Loads, v.LoadSpread = loads.heatMap(), loads.histogram("paths", "channels")
	order := make([]int, len(paths))
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(paths[b], paths[a]) })
	for _, id := range order[:min(len(order), mostBusiest)] {
		c := f.Channels()[id]
		v.Busiest = append(v.Busiest, channelLoad{
			From: f.Routers()[c.From].Name,
			To:   f.Routers()[c.To].Name,
			Port: c.FromPort,
			Load: number(paths[id]),
		})
	}
}

func dataURL(mediaType string, content []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}

// roundedDown keeps a mean that is just short of a bound from seeming to meet it.
func roundedDown(mean float64) float64 { return math.Floor(mean*100+1e-6) / 100 }

// number groups the digits of whole numbers, and rounds others to two decimals.
func number(value any) string {
	text := fmt.Sprint(value)
	if x, ok := value.(float64); ok {
		text = strings.TrimRight(strconv.FormatFloat(x, 'f', 2, 64), "0")
		text = strings.TrimSuffix(text, ".")
	}
	whole, _, _ := strings.Cut(text, ".")
	for at := len(whole) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func shortened(name string) string { return cutTo(name, longestName) }

func cutTo(name string, letters int) string {
	if runes := []rune(name); len(runes) > letters {
		return string(runes[:letters-1]) + "…"
	}
	return name
}

func routeText(routers []string) string {
	if len(routers) > mostRouters {
		routers = slices.Concat(routers[:mostRouters/2], []string{"…"}, routers[len(routers)-mostRouters/2:])
	}
	names := make([]string, len(routers))
	for i, name := range routers {
		names[i] = shortened(name)
	}
	return strings.Join(names, " → ")
}
