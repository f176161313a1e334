package sim

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// curveRow is one measurement of BookSim, by column name.
type curveRow map[string]string

func readCurves(t testing.TB) []curveRow { return readRows(t, "testdata/booksim-curves.csv") }

func readRows(t testing.TB, path string) []curveRow {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var rows []curveRow
	for _, record := range records[1:] {
		row := curveRow{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func (r curveRow) number(column string) float64 {
	value, _ := strconv.ParseFloat(r[column], 64)
	return value
}

func (r curveRow) config(t testing.TB) Config {
	whole := func(column string) int { return int(r.number(column)) }
	c := Defaults()
	c.Scheme = Scheme(strings.ToLower(r["routing"]))
	c.Traffic = Pattern(r["traffic"])
	c.Load = r.number("offered")
	c.Routers = whole("routers")
	c.Terminals = whole("terminals_per_router")
	c.Packet = whole("packet_flits")
	c.Buffer = whole("buffer_flits_per_vc")
	c.LinkLatency = whole("link_latency")
	c.Warmup = whole("warmup_cycles")
	c.Cycles = whole("measured_cycles")
	if r["routers_per_group"] != "" {
		network := "dragonfly:" + r["routers_per_group"] + "," + r["global_per_router"]
		c.Scheme = ""
		c.Routing = routed(t, network, c.Terminals, r["routing"], whole("vcs"), 0)
		c.Buffer = 256
		c.LinkLatency = 10
		c.GlobalLatency = 100
	}
	return c
}

// kind names the rows that share a tolerance.
func (r curveRow) kind() string {
	switch {
	case r["regime"] == "saturated":
		return "saturated"
	case r["packet_flits"] == "1":
		return r["regime"] + "-short"
	}
	return r["regime"] + "-long"
}

var tolerances = map[string]float64{
	"steady-short": 0.02, "steady-long": 0.04, "knee-short": 0.05, "knee-long": 0.20, "saturated": 0.05,
}

// compare fails unless our run agrees with the row, and returns the relative difference.
func (r curveRow) compare(t testing.TB) float64 {
	got := mustRun(t, r.config(t))
	name := fmt.Sprintf("%s at %s", r["curve"], r["offered"])
	ours, theirs := got.Latency, r.number("packet_latency")
	if r.kind() == "saturated" {
		ours, theirs = got.Accepted, r.number("accepted")
	}
	difference := math.Abs(ours/theirs - 1)
	if difference > cmp.Or(r.number("tolerance"), tolerances[r.kind()]) {
		t.Errorf("%s (%s): %.4f, but BookSim has %.4f", name, r.kind(), ours, theirs)
	}
	if r["regime"] == "steady" && math.Abs(got.Hops-r.number("link_hops")) > 0.01+r.number("tolerance")/2 {
		t.Errorf("%s: %.4f hops, but BookSim has %s", name, got.Hops, r["link_hops"])
	}
	if got.Saturated != (r.kind() == "saturated") && r.number("accepted") < 1-networkShortfall {
		t.Errorf("%s is %s, but Saturated is %v", name, r["regime"], got.Saturated)
	}
	return difference
}

func TestAgreesWithBookSimOnEightRouters(t *testing.T) {
	compared := 0
	for _, row := range readCurves(t) {
		if row["routers"] == "8" {
			row.compare(t)
			compared++
		}
	}
	if compared < 60 {
		t.Errorf("only %d rows were compared", compared)
	}
}

func TestAgreesWithBookSimOnADragonfly(t *testing.T) {
	rows := readRows(t, "testdata/booksim-dragonfly.csv")
	for _, row := range rows {
		t.Logf("%s at %s: %.2f%%", row["curve"], row["offered"], 100*row.compare(t))
	}
	if len(rows) < 13 {
		t.Errorf("only %d rows were compared", len(rows))
	}
}

// BenchmarkAgreement checks every row, and reports the largest difference of each kind.
func BenchmarkAgreement(b *testing.B) {
	for b.Loop() {
		largest := map[string]float64{}
		for _, row := range readCurves(b) {
			largest[row.kind()] = max(largest[row.kind()], row.compare(b))
		}
		for kind, difference := range largest {
			b.ReportMetric(100*difference, "%-"+kind)
		}
	}
}
