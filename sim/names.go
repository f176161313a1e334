package sim

import (
	"slices"
	"strconv"
	"strings"
)

// names finds the terminals or the routers that traffic speaks of. A router stands for its hosts.
type names struct {
	kind     string
	byNumber map[int]span
	byName   map[string]span // nil if numbers are meant; an empty span stands for a name that several have
	// misnamed is an example of one whose name is another number than its own, if there is any.
	misnamed string
}

func (n *network) names(ofRouters bool) *names {
	all := &names{kind: "terminal", byNumber: map[int]span{}, byName: map[string]span{}}
	if ofRouters {
		all.kind = "router"
		for _, hosts := range n.groups {
			router := n.routerOf[hosts.first]
			all.add(int(router), n.routerName(router), hosts)
		}
		return all
	}
	for t := range n.terminals() {
		all.add(int(n.outside[t]), n.terminalName(t), span{first: t, count: 1})
	}
	return all
}

func (all *names) add(number int, name string, terminals span) {
	spelt, err := strconv.Atoi(name)
	if err == nil && spelt != number && all.misnamed == "" {
		all.misnamed = strconv.Itoa(number) + " is the one named " + name
	}

	all.byNumber[number] = terminals
	if _, twice := all.byName[name]; twice {
		terminals = span{}
	}
	all.byName[name] = terminals
}

// fitTo takes words for names if all are, or if some are no numbers. Otherwise they
// count from 0 in the order of the files, and n gets a note where that could mislead.
func (all *names) fitTo(words []string, n *network) {
	isNoNumber := func(word string) bool { return strings.Trim(word, "0123456789") != "" }
	allAreNames := words != nil && !slices.ContainsFunc(words, all.lacks)
	if allAreNames || slices.ContainsFunc(words, isNoNumber) {
		return
	}
	all.byName = nil
	if all.misnamed != "" {
		n.notef("the traffic counts %ss from 0 in the order of the files, and not by their names: %s", all.kind, all.misnamed)
	}
}

// lacks reports whether none has that name, or several have.
func (all *names) lacks(name string) bool { return all.byName[name].count == 0 }

func (all *names) find(word string) (span, bool) {
	found := all.byName[word]
	number, err := strconv.Atoi(word)
	if err == nil && all.byName == nil {
		found = all.byNumber[number]
	}
	return found, found.count > 0
}
