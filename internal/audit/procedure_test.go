package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/internal/testenv"
)

// The cables of the triangle that a matrix has, by the switches at their ends. The present tree is "01 12".
const (
	presentTree = "01 12"
	otherTree   = "01 02"
	cutTree     = "01"
)

// state is the tables and the cables of a matrix.
type state struct{ tables, cables string }

// procedureFor writes a plan whose first state has the present tables, and whose others change one file each.
func procedureFor(t *testing.T, paths []string, states ...state) *plan {
	t.Helper()
	var stages []string
	for i, s := range states[1:] {
		if s.tables != states[i].tables {
			stages = append(stages, tablesText(s.tables))
		}
	}
	p := planFor(t, paths[:2], "lfts", stages...)
	p.OpenSM = &changeplan.Procedure{Traffic: changeplan.OfHosts}
	testenv.FileIn(t, p.folder, "present.lfts", tablesText(states[0].tables))

	f := read(t, paths, files.Options{}).Network()
	names := changeplan.State{Tables: "present.lfts"}
	loaded := 0
	for i, s := range states {
		if i > 0 && s.tables != states[i-1].tables {
			names.Tables = p.Stages[loaded].File
			loaded++
		}
		var cables opensm.Cables
		for _, c := range f.Channels() {
			ends := fmt.Sprintf("%d%d", min(c.From, c.To), max(c.From, c.To))
			cables = append(cables, slices.Contains(strings.Fields(s.cables), ends))
		}
		names.Matrix = fmt.Sprintf("trees-%d.matrix", i)
		testenv.FileIn(t, p.folder, names.Matrix, textOf(t, opensm.MatrixOver(f, cables).Write))
		p.OpenSM.States = append(p.OpenSM.States, names)
	}
	return p
}

func TestEveryStateOfAProcedureIsReplayed(t *testing.T) {
	const hasACycle = "the buffers have a cycle"
	moves := []state{
		{oneTurn, presentTree}, {directTables, presentTree}, {directTables, cutTree}, {directTables, otherTree},
	}
	for _, c := range []struct {
		name   string
		states []state
		spoil  func(p *plan)
		reason string // "" if it holds
	}{
		{name: "the tree stays", states: moves[:2]},
		{name: "the tree is cut and joined", states: moves, spoil: func(p *plan) { p.OpenSM.MulticastPauses = true }},
		{name: "the pause is kept quiet", states: moves, reason: "multicast is interrupted"},
		{name: "the tree moves at once", states: slices.Delete(slices.Clone(moves), 2, 3), reason: hasACycle},
		{name: "the restart moves it", states: []state{{oneTurn, otherTree}, {directTables, otherTree}}, reason: hasACycle},
		{
			name:   "a cut tree is said to stand for any members",
			states: moves,
			spoil:  func(p *plan) { p.OpenSM.AnyMembers = true },
			reason: "neither one tree nor empty",
		},
		{name: "it stays cut", states: moves[:3], reason: "leave members out"},
		{name: "a stage loops with it", states: []state{moves[0], {otherTurn, presentTree}}, reason: hasACycle},
		{
			name:   "it starts from other tables",
			states: []state{{directTables, presentTree}, {oneTurn, presentTree}},
			reason: "other entries for LID",
		},
		{
			name:   "a stage is skipped",
			states: []state{moves[0], moves[1], {otherTurn, presentTree}},
			spoil:  func(p *plan) { p.OpenSM.States = p.OpenSM.States[:2] },
			reason: "do not load the stages in their order",
		},
		{
			name:   "the traffic is unknown",
			states: moves[:2],
			spoil:  func(p *plan) { p.OpenSM.Traffic = "some" },
			reason: "names no known traffic",
		},
		{
			name:   "a file lies elsewhere",
			states: moves[:2],
			spoil:  func(p *plan) { p.OpenSM.States[0].Matrix = "../trees-0.matrix" },
			reason: "not beside the evidence",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			paths := subnetWithTree(t, oneTurn)
			p := procedureFor(t, paths, c.states...)
			if c.spoil != nil {
				c.spoil(p)
			}
			if found := checked(t, p.save(t), paths); c.reason == "" {
				wantShown(t, found, "deadlock-free")
			} else {
				wantRejected(t, found, c.reason)
			}
		})
	}
}

func TestAProcedureKeepsEveryRoute(t *testing.T) {
	paths := subnet(t, oneTurn)
	withOwnLID := func(tables string) string {
		return strings.Replace(tablesText(tables), "0x0004", "0x0001 000\n0x0004", 1)
	}
	states := []state{{oneTurn, presentTree}, {directTables, presentTree}, {otherTurn, presentTree}}
	p := procedureFor(t, paths, states...)
	paths[1] = testenv.File(t, "opensm-lfts.dump", withOwnLID(oneTurn))
	testenv.FileIn(t, p.folder, "present.lfts", withOwnLID(oneTurn))
	wantRejected(t, checked(t, p.save(t), paths), "does not reach LID 1 from everywhere")

	p.replace(t, 1, withOwnLID(otherTurn))
	wantRejected(t, checked(t, p.save(t), paths), "1 LIDs are out of reach at some moment, and not 0")
	p.OpenSM.Lost = 1
	wantShown(t, checked(t, p.save(t), paths), "deadlock-free")
}

func TestWithoutGroupsTheLastStateMustBearABroadcast(t *testing.T) {
	paths := subnet(t, oneTurn)
	p := procedureFor(t, paths, state{oneTurn, presentTree}, state{tablesAgainstTheTree, presentTree})
	wantRejected(t, checked(t, p.save(t), paths), "the buffers have a cycle")
}

func TestAProofForAnyMembersHoldsEveryStateToABroadcast(t *testing.T) {
	for tables, reason := range map[string]string{oneTurn: "", tablesAgainstTheTree: "the buffers have a cycle"} {
		paths := subnet(t, tables)
		p := procedureFor(t, paths, state{tables, presentTree}, state{directTables, presentTree})
		wantShown(t, checked(t, p.save(t), paths), "deadlock-free")

		p.OpenSM.AnyMembers = true
		if found := checked(t, p.save(t), paths); reason == "" {
			wantShown(t, found, "deadlock-free")
		} else {
			wantRejected(t, found, reason)
		}
	}
}

func TestAMatrixWithARingIsProvedOnlyForThePresentMembers(t *testing.T) {
	paths := subnet(t, oneTurn)
	for cables, isAssumed := range map[string]bool{presentTree: false, "01 12 02": true} {
		p := procedureFor(t, paths, state{oneTurn, cables}, state{directTables, cables})
		found := checked(t, p.save(t), paths)
		wantShown(t, found, "deadlock-free")
		if slices.Contains(found.Assumptions, changeplan.KeepsMembers) != isAssumed {
			t.Errorf("%s: the assumptions are %q", cables, found.Assumptions)
		}
	}
}

func TestSettingsThatDefeatARestartRejectAProcedure(t *testing.T) {
	paths := subnetWithTree(t, oneTurn)
	p := procedureFor(t, paths, state{oneTurn, presentTree}, state{directTables, presentTree})
	paths = append(paths, testenv.File(t, "opensm.conf", "reassign_lids TRUE\n"))
	wantRejected(t, checked(t, p.save(t), paths), "sets reassign_lids TRUE")
}

func TestAProcedureIsOnlyForASubnet(t *testing.T) {
	paths := triangle(t, testenv.OneDetour)
	p := planFor(t, paths, "csv", testenv.Direct)
	p.OpenSM = &changeplan.Procedure{}
	wantRejected(t, checked(t, p.save(t), paths), "for the tables of an InfiniBand subnet")
}

// Each word has the three switches' ports for the LID of the first, in which the manager runs.
func TestAProofMadeWithoutTheManagerMustHoldWithItToo(t *testing.T) {
	manager := testenv.File(t, "sminfo.txt", "sminfo: sm lid 1 sm guid 0x2c90300a00000, activity count 1\n")
	for ports, reason := range map[string]string{"032": "", "033": "", "0--": "can be lost", "023": "have a cycle"} {
		t.Run(ports, func(t *testing.T) {
			var text string
			for i, table := range strings.SplitAfter(tablesText(directTables), "dumped\n")[:3] {
				if ports[i] != '-' {
					table = strings.Replace(table, "0x0004", "0x0001 00"+ports[i:i+1]+"\n0x0004", 1)
				}
				text += table
			}
			paths := []string{subnet(t, directTables)[0], testenv.File(t, "opensm-lfts.dump", text)}
			found := checked(t, saved(t, certify(t, paths, files.Options{})), append(paths, manager))
			if reason == "" {
				wantShown(t, found, "deadlock-free")
			} else {
				wantRejected(t, found, reason)
			}
		})
	}
}
