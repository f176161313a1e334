package sim

import (
	"slices"
	"strconv"
	"strings"
)

// directory finds the terminals or the routers that traffic speaks of.
type directory struct {
	kind     string
	byNumber map[int]span
	byName   map[string]span // nil unless names are meant; empty spans stand for several
}

// directory takes words for names if all are, or if some are no numbers. Otherwise
// they count from 0 in the order of the files, and a note says so where that could mislead.
func (n *network) directory(routers bool, words []string) *directory {
	d := &directory{kind: "terminal", byNumber: map[int]span{}, byName: map[string]span{}}
	misnamed := ""
	add := func(number int, name string, s span) {
		if own, err := strconv.Atoi(name); err == nil && own != number && misnamed == "" {
			misnamed = strconv.Itoa(number) + " is the one named " + name
		}
		if _, twice := d.byName[name]; twice {
			d.byName[name] = span{}
		} else {
			d.byName[name] = s
		}
		d.byNumber[number] = s
	}
	if routers {
		d.kind = "router"
		for _, g := range n.groups {
			add(int(n.routerOf[g.first]), n.routerName(n.routerOf[g.first]), g)
		}
	} else {
		for t, id := range n.outside {
			add(int(id), n.terminalName(int32(t)), span{first: int32(t), count: 1})
		}
	}
	numbers := !slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "0123456789") != "" })
	if numbers && (words == nil || slices.ContainsFunc(words, func(word string) bool { return d.byName[word].count == 0 })) {
		d.byName = nil
		if misnamed != "" {
			n.notef("the traffic counts %ss from 0 in the order of the files, and not by their names: %s", d.kind, misnamed)
		}
	}
	return d
}

func (d *directory) find(word string) (span, bool) {
	s := d.byName[word]
	if number, err := strconv.Atoi(word); err == nil && d.byName == nil {
		s = d.byNumber[number]
	}
	return s, s.count > 0
}
