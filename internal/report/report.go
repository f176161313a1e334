// Package report draws results for people to read. It has two jobs.
//
// Write makes one HTML file of a verdict, which needs no network and no script. Start at page.html,
// and at verdict.go, which gathers its pictures: the network (drawing.go), heat maps and histograms (matrix.go).
//
// Plot (plot.go) arranges the curves of a sweep as a figure of package chart.
package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

//go:embed page.html
var pageTemplate string

// mostRows keeps a table, and so the page, small whatever the size of the network.
const mostRows = 100

// Page is what a report shows. It has a Result, or Curves, or both.
type Page struct {
	Result  *verify.Result
	Routing *route.Design // that Result speaks of
	// SlowCables and Planned, which may be nil, are shown beside the Result.
	SlowCables []fabric.SlowCable
	Planned    *files.Cabling
	Files      []File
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

// Write writes the page. Every name passes through html/template, and so stays text.
func Write(w io.Writer, page Page) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"number":      number,
		"roundedDown": words.RoundedDown,
		"name":        shortName,
		"sentence":    func(text string) string { return cutTo(text, longestSentence) },
		"route":       routeText,
		"svg":         func(svg []byte) template.URL { return dataURL("image/svg+xml", svg) },
		"inc":         func(i int) int { return i + 1 },
		"wholeResult": option.WholeResult.String,
		"mostRows":    func() int { return mostRows },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, illustrate(page))
}

func dataURL(mediaType string, content []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(content))
}
