package eos_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/eos"
	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// The places in the list of formats.
const (
	asRoutes = iota
	asNeighbours
	asInterfaces
	asVRFs
)

func read(t *testing.T, texts ...string) *switchfile.Switch {
	t.Helper()
	sw, err := showtest.Read(t, eos.Formats(), texts...)
	if err != nil {
		t.Fatal(err)
	}
	return sw
}

func readAs(t *testing.T, format int, text string) error {
	return showtest.ReadAs(t, eos.Formats()[format], switchfile.New("leaf", &switchfile.Prefixes{}), text)
}

type refusal struct {
	file  string
	line  int
	cause string
}

func wantRefusals(t *testing.T, format int, refusals []refusal) {
	for _, r := range refusals {
		t.Run(r.cause, func(t *testing.T) { showtest.WantRefusal(t, readAs(t, format, r.file), r.line, r.cause) })
	}
}

var samples = map[int]string{
	asRoutes: routeSample, asNeighbours: detailedSample, asInterfaces: interfaceSample, asVRFs: vrfSample,
}

func TestFilesThatAreCutOffAreRefused(t *testing.T) {
	const step = 13
	for format, sample := range samples {
		for end := len(strings.TrimSpace(sample)) - 1; end > 0; end -= step {
			if readAs(t, format, sample[:end]) == nil {
				t.Errorf("%q is read", sample[:end])
			}
		}
	}
}

func TestErrorsOfTheSwitchAreRefused(t *testing.T) {
	for format, sample := range samples {
		err := readAs(t, format, sample+`{"errors":["Invalid input"]}`)
		showtest.WantRefusal(t, err, 1+strings.Count(sample, "\n"), `the output has the unknown key "errors"`)
	}
}

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for _, text := range []string{
		"", "{}", "a b\n", `{"lldp":{}}`, `{"routes":{}}`, `{"routes":{"a":{"b":"c"}}}`,
		`{"interfaces":{"eth0":{"mtu":1500}}}`,
		`{"interfaces":{"Ethernet1":{"lineProtocolStatus":"up","vrf":"default"}}}`,
		`{"vrfs":{"default":{"routerId":"10.0.0.1","peers":{}}}}`,
		`{"vrfs":{"default":{"totalRoutes":5}}}`,
		`{"vrfs":{"default":{"interfaces":{"Ethernet1":{}}}}}`,
	} {
		if claims := showtest.Claims(eos.Formats(), text); len(claims) > 0 {
			t.Errorf("%s claims %q", claims[0].Kind, text)
		}
	}
}

func FuzzFormats(f *testing.F) {
	seeds := append(slices.Sorted(maps.Values(samples)), briefSample)
	for _, reading := range routeReadings {
		seeds = append(seeds, reading.file)
	}
	showtest.Fuzz(f, eos.Formats(), seeds...)
}
