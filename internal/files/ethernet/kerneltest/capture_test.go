package kerneltest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/testenv"
)

// form is which files a capture has.
type form struct {
	// rules has the families whose rules are shown.
	rules                []family
	hasObjects, hasLinks bool
}

func (p *plan) randomForm() form {
	both := []family{ipv4, ipv6}
	return form{
		rules:      pick(p, nil, []family{ipv4}, both, both, both, both, both, both),
		hasObjects: !p.oneIn(8),
		hasLinks:   !p.oneIn(5),
	}
}

// capture writes a folder for each switch, and then deletes the routes that it has marked as not in the chip.
func (l *lab) capture() (folder string) {
	folder = l.t.TempDir()
	for _, n := range l.nodes {
		for name, text := range l.filesOf(n) {
			if strings.Trim(text, "[]\n ") != "" {
				testenv.FileIn(l.t, folder, filepath.Join(n.name(), name), text)
			}
		}

		var deletions []string
		for _, prefix := range n.unloaded {
			deletions = append(deletions, fmt.Sprintf("route delete %v metric %d", prefix, unloadedMetric))
		}
		l.batch(l.spaces[n.number], deletions) // a route may have gone with its cable
	}
	return folder
}

func (l *lab) filesOf(n *node) map[string]string {
	space := l.spaces[n.number]
	style := func() string { return pick(l.plan, "", "", "-o", "-d", "-j", "-j -d", "-j -p", "-d -o") }
	files := map[string]string{"lldp.json": lldpOf(n)}

	if l.oneIn(3) {
		files["route4"] = markUnloaded(space.Run("ip %s -4 route show table all", style()))
		files["route6"] = markUnloaded(space.Run("ip %s -6 route show table all", style()))
	} else {
		files["route"] = markUnloaded(space.Run("ip %s route show table all", style()))
	}

	ruleStyle := style()
	areRulesApart := l.oneIn(2)
	for _, f := range l.form.rules {
		name := "rule"
		if areRulesApart {
			name += string(f)
		}
		files[name] += space.Run("ip %s %s rule", ruleStyle, f)
	}
	if l.form.hasObjects {
		files["nexthop"] = space.Run("ip %s nexthop", style())
	}
	if l.form.hasLinks {
		files["link"] = space.Run("ip -d %s", pick(l.plan, "link", "-o link", "-j link", "address", "-j address"))
	}
	return files
}

var (
	unloadedInText = regexp.MustCompile(fmt.Sprintf(`metric %d `, unloadedMetric))
	unloadedInJSON = regexp.MustCompile(fmt.Sprintf(`("metric": ?%d,\s*"flags": ?\[)\s*([^\]]*)\]`, unloadedMetric))
)

func markUnloaded(routes string) string {
	routes = unloadedInText.ReplaceAllString(routes, "${0}rt_offload_failed ")
	routes = unloadedInJSON.ReplaceAllString(routes, `$1"rt_offload_failed",$2]`)
	return strings.ReplaceAll(routes, `"rt_offload_failed",]`, `"rt_offload_failed"]`)
}

func lldpOf(n *node) string {
	const item = `{%q:{"chassis":{%q:{"id":{"type":"local","value":%[2]q}}},"port":{"id":{"type":"ifname","value":%q}}}}`
	var heard []string
	for _, far := range n.neighbours() {
		if c := n.cables[far]; !c.isCut {
			heard = append(heard, fmt.Sprintf(item, c.port(n.number), nameOf(far), c.port(far)))
		}
	}
	return `{"lldp":{"interface":[` + strings.Join(heard, ",") + "]}}\n"
}

// keep copies a capture to where it outlasts the test, with the changes that were made to each switch.
func (l *lab) keep(folder string) {
	kept := testenv.Must(os.MkdirTemp("", "kerneltest-"+filepath.Base(l.t.Name())+"-"))
	if err := os.CopyFS(filepath.Join(kept, "capture"), os.DirFS(folder)); err != nil {
		l.t.Error(err)
	}
	for _, n := range l.nodes {
		commands := slices.Concat(n.changes, []string{"# -4"}, n.rules[ipv4], []string{"# -6"}, n.rules[ipv6])
		testenv.FileIn(l.t, kept, n.name()+".changes", strings.Join(commands, "\n")+"\n")
	}
	l.t.Log("the capture is kept in", kept)
}
