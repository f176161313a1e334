package routefile_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/routefile"
	"github.com/boomgate/boomgate/route"
)

const plannedTable = `{"format": "boomgate-table", "version": 1, "routers": 4, "failed_routers": [3],
	"rank": [[null, 0, 1, null], [5, null, 2, null], [4, 3, null, null], [null, null, null, null]],
	"ofc": {"packet": 1, "buffer": 8, "buffers": [[0, 1, 9]], "cri": [[2, 0, 1, 2], [1, 0, 2, 3]]}}`

func writtenTable(t *testing.T) (string, *route.Table) {
	t.Helper()
	table, err := route.ReadTable("table.json", strings.NewReader(plannedTable))
	if err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	if err := routefile.WriteTable(&file, table); err != nil {
		t.Fatal(err)
	}
	return file.String(), table
}

// A file that is confirmed must read as the table, whatever one byte of it has become.
func TestATableFileIsConfirmedOnlyIfItReadsAsWhatWasMeant(t *testing.T) {
	file, table := writtenTable(t)
	if err := routefile.ConfirmTable(strings.NewReader(file), table); err != nil {
		t.Fatal(err)
	}
	for at := range len(file) {
		for _, other := range []string{"", "0", "7", "-", " ", ",", "]", "e", "null", "11"} {
			changed := file[:at] + other + file[at+1:]
			if routefile.ConfirmTable(strings.NewReader(changed), table) != nil {
				continue
			}
			read, err := route.ReadTable("changed.json", strings.NewReader(changed))
			if err != nil || !reflect.DeepEqual(read, table) {
				t.Fatalf("this was confirmed, and reads otherwise (%v):\n%s", err, changed)
			}
		}
	}
}

func TestATableFileThatLacksOrRepeatsARowIsRefused(t *testing.T) {
	file, table := writtenTable(t)
	withoutPlan, _, _ := strings.Cut(file, ",\n \"ofc\"")
	for name, changed := range map[string]string{
		"a reservation less": strings.Replace(file, ",\n  [1,0,2,3]", "", 1),
		"a reservation more": strings.Replace(file, "[1,0,2,3]", "[1,0,2,3],[1,0,2,3]", 1),
		"a router less":      strings.Replace(file, ",\n  [null, null, null, null]", "", 1),
		"an empty row":       strings.Replace(file, "[0,1,9]", "[]", 1),
		"no plan":            withoutPlan + "}",
	} {
		if routefile.ConfirmTable(strings.NewReader(changed), table) == nil {
			t.Errorf("a file with %s was confirmed", name)
		}
	}
}
