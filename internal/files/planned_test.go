package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// plannedSubnet has two leaves and two spines. Host c has a port on each leaf.
const plannedSubnet = `leaf0:3 spine0:1, leaf0:4 spine1:1, leaf1:3 spine0:2, leaf1:4 spine1:2, ` +
	`leaf0:1 a:1, leaf1:1 b:1, leaf0:2 c:1, leaf1:2 c:2`

// discovered writes cables as ibnetdiscover does. A rate may follow a cable. Hosts have names of one letter.
// A GUID comes from the name, and a ' after a name changes only the GUID.
func discovered(cables string) string {
	type end struct {
		name       string
		port, guid int
	}
	parse := func(text string) end {
		name, port, _ := strings.Cut(text, ":")
		e := end{name: strings.TrimRight(name, "'"), port: int(port[0] - '0')}
		for _, letter := range name {
			e.guid = (e.guid*31 + int(letter)) % 4001
		}
		e.guid *= 4
		return e
	}
	isHost := func(e end) bool { return len(e.name) == 1 }

	records := map[int]string{}
	var order []int
	add := func(near, far end, rate string) {
		if records[near.guid] == "" {
			order = append(order, near.guid)
			records[near.guid] = fmt.Sprintf("Switch 8 \"S-%016x\" # %q lid %[1]d lmc 0\n", near.guid, near.name)
			if isHost(near) {
				records[near.guid] = fmt.Sprintf("Ca 2 \"H-%016x\" # \"%s HCA-1\"\n", near.guid, near.name)
			}
		}
		line := fmt.Sprintf(`[%d] "S-%016x"[%d] # %q lid %[2]d`, near.port, far.guid, far.port, far.name)
		if isHost(near) {
			line = fmt.Sprintf(`[%d](%x) "S-%016x"[%d] # lid %[2]d lmc 0 %[5]q lid %[3]d`,
				near.port, near.guid+near.port, far.guid, far.port, far.name)
		} else if isHost(far) {
			line = fmt.Sprintf(`[%d] "H-%016x"[%d](%x) # "%s HCA-1" lid %[4]d`,
				near.port, far.guid, far.port, far.guid+far.port, far.name)
		}
		records[near.guid] += line + " " + rate + "\n"
	}
	for cable := range strings.SplitSeq(cables, ",") {
		if words := append(strings.Fields(cable), "4xHDR"); len(words) > 2 {
			add(parse(words[0]), parse(words[1]), words[2])
			add(parse(words[1]), parse(words[0]), words[2])
		}
	}

	var text strings.Builder
	for _, guid := range order {
		text.WriteString(records[guid])
	}
	return text.String()
}

func cablingOf(t *testing.T, plan, found string) *Cabling {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"plan": plan, "found": found} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var cabling *Cabling
	reader := Reader{Compared: func(c *Cabling) { cabling = c }}
	reader.Planned = filepath.Join(folder, "plan")
	if _, err := reader.Read(t.Context(), []string{folder}); err != nil {
		t.Fatal(err)
	}
	return cabling
}

func kindsOf(c *Cabling) []string {
	var kinds []string
	for _, d := range c.Differences {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

var plannedForms = map[string]string{
	"dump": discovered(plannedSubnet),
	"DOT": `graph { a [type=host]; b [type=host]; c [type=host]
		leaf0:3 -- spine0:1; leaf0:4 -- spine1:1; leaf1:3 -- spine0:2; leaf1:4 -- spine1:2
		leaf0:1 -- a; leaf1:1 -- b; leaf0:2 -- c:1; leaf1:2 -- c:2 }`,
	"edge list": "leaf0 spine0\nleaf0 spine1\nleaf1 spine0\nleaf1 spine1\na leaf0\nleaf1 b\nleaf0 c\nleaf1 c\n",
}

func TestDifferencesFromThePlan(t *testing.T) {
	for name, c := range map[string]struct {
		edits []string
		want  []string
		// unless has what is wanted of the forms that state less.
		unless map[string][]string
	}{
		"none":         {},
		"a lost cable": {edits: []string{"leaf0:3 spine0:1", ""}, want: []string{missingCable}},
		"a lost host":  {edits: []string{"leaf0:1 a:1", ""}, want: []string{missingHost}},
		"a lost port":  {edits: []string{"leaf0:2 c:1", ""}, want: []string{missingHost}},
		"a lost rack": {
			edits: []string{"leaf1:3 spine0:2", "", "leaf1:4 spine1:2", "", "leaf1:1 b:1", "", "leaf1:2 c:2", ""},
			want:  []string{missingSwitch},
		},
		"swapped cables": {
			edits:  []string{"leaf0:3", "leaf0:4", "leaf0:4", "leaf0:3"},
			want:   []string{miswiredCable, miswiredCable},
			unless: map[string][]string{"edge list": nil},
		},
		"a cable to another switch": {
			edits:  []string{"spine0:1", "spine1:5"},
			want:   []string{miswiredCable},
			unless: map[string][]string{"edge list": {missingCable, unplannedCable}},
		},
		"a moved host": {edits: []string{"leaf0:1 a:1", "leaf1:5 a:1"}, want: []string{miswiredCable}},
		"a slower cable": {
			edits:  []string{"spine0:1", "spine0:1 4xEDR"},
			want:   []string{slowerCable},
			unless: map[string][]string{"DOT": nil, "edge list": nil},
		},
		"new parts under old names": {
			edits:  []string{"spine0", "spine0'", " a:", " a':"},
			want:   []string{replacedSwitch, replacedHost},
			unless: map[string][]string{"DOT": nil, "edge list": nil},
		},
		"growth": {
			edits: []string{"c:2", "c:2, leaf2:3 spine0:3, leaf2:1 d:1, leaf0:5 e:1, leaf0:6 spine0:6"},
			want:  []string{unplannedSwitch, unplannedHost, unplannedCable},
		},
	} {
		found := discovered(strings.NewReplacer(c.edits...).Replace(plannedSubnet))
		for form, plan := range plannedForms {
			want, isOther := c.unless[form]
			if !isOther {
				want = c.want
			}
			got := cablingOf(t, plan, found)
			fails := len(want) > 0 && slices.Contains(failingKinds, want[0])
			if !slices.Equal(kindsOf(got), want) || got.Differs != fails {
				t.Errorf("%s, against the %s: got %+v, want %q", name, form, got, want)
			}
		}
	}
}

func TestSwitchesOfOneNameAreToldApartByTheirNeighbours(t *testing.T) {
	plan := strings.NewReplacer("spine0", "maker", "spine1", "maker'").Replace(plannedSubnet)
	found := strings.NewReplacer("spine0", "maker''", "spine1", "maker'''").Replace(plannedSubnet)
	got := cablingOf(t, discovered(plan), discovered(found))
	if want := "nothing is missing or miswired; 2 replaced switches"; got.Summary() != want {
		t.Errorf("got %+v", got)
	}
}

func TestAPlanMayOnlyCountHosts(t *testing.T) {
	const plan = `graph { leaf0 [terminals=2]; leaf1 [terminals=3]; {leaf0 leaf1} -- {spine0 spine1} }`
	got := cablingOf(t, plan, discovered(plannedSubnet))
	if len(got.Differences) != 1 || !strings.HasSuffix(got.Differences[0].Text, "has 2 of its 3 hosts") {
		t.Errorf("got %+v", got)
	}
}

func TestAPlanMayNameSwitchesByGUID(t *testing.T) {
	const found = `Switch 8 "S-0002c90300a00000" # "maker" base port 0 lid 1 lmc 0
[1] "S-0002c90300a00010"[1] # "maker" lid 2
Switch 8 "S-0002c90300a00010" # "maker" base port 0 lid 2 lmc 0
[1] "S-0002c90300a00000"[1] # "maker" lid 1
`
	got := cablingOf(t, "0x0002c90300a00000 S-0002c90300a00010\n", found)
	if len(got.Differences) != 0 {
		t.Errorf("got %+v", got)
	}
}
