package leantest

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/bundle"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify/check"
)

var rounds = flag.Int("rounds", 1, "how many times over both checkers get bundles, each time from other seeds")

const (
	designsPerRandomSource = 14
	damagesPerBundle       = 16
)

var provedMethods = []check.Method{"order", "drain", "escape", "cycle", "lost"}

// tally counts the exit codes of verified-check.
type tally struct {
	sync.Mutex
	designs   int
	ofDamaged [notProved + 1]int
	// confirmed counts the true bundles that hold, by method.
	confirmed map[check.Method]int
}

func TestBothCheckersAgree(t *testing.T) {
	verifiedCheck(t)
	counts := &tally{confirmed: map[check.Method]int{}}
	t.Run("on", func(t *testing.T) {
		for round := range *rounds {
			for name, draw := range fixedSources {
				counts.try(t, fmt.Sprint(name, " ", round), draw)
			}
			for name, draw := range randomSources {
				for i := range designsPerRandomSource {
					counts.try(t, fmt.Sprint(name, " ", round*designsPerRandomSource+i), draw)
				}
			}
		}
	})

	t.Logf("true bundles that hold: %v; damaged ones by exit code: %v", counts.confirmed, counts.ofDamaged)
	if counts.designs < *rounds*(len(fixedSources)+len(randomSources)*designsPerRandomSource) {
		return // some have failed, or were not asked for
	}
	total := counts.designs * damagesPerBundle
	for _, code := range []int{holds, doesNotHold, malformed} {
		if counts.ofDamaged[code] < total/10 {
			t.Errorf("only %d of %d damaged bundles exit with %d", counts.ofDamaged[code], total, code)
		}
	}
	for _, method := range provedMethods {
		if counts.confirmed[method] == 0 {
			t.Errorf("no true bundle has the method %s", method)
		}
	}
}

// try gives both checkers a true bundle and damaged copies of it. Its name is its seed.
func (c *tally) try(t *testing.T, name string, draw source) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		r := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0))
		folder := t.TempDir()
		text := bundleFrom(t, r, draw)
		code := agreedCode(t, folder, text)
		if code != holds && code != notProved {
			t.Fatalf("a true bundle exits with %d:\n%s", code, text)
		}
		var codes []int
		for range damagesPerBundle {
			codes = append(codes, agreedCode(t, folder, tellingDamage(r, text)))
		}

		c.Lock()
		defer c.Unlock()
		c.designs++
		if code == holds {
			c.confirmed[parse(text).Evidence.Method]++
		}
		for _, code := range codes {
			c.ofDamaged[code]++
		}
	})
}

// tellingDamage differs from the text. Most damage is malformed, so much of that is drawn again.
func tellingDamage(r *rand.Rand, text string) string {
	for {
		changed := damaged(r, text)
		_, err := bundle.Read("bundle", strings.NewReader(changed))
		if changed != text && (err == nil || r.IntN(4) == 0) {
			return changed
		}
	}
}

func parse(text string) *bundle.Bundle {
	return testenv.Must(bundle.Read("bundle", strings.NewReader(text)))
}

// oneAnswer is a line and its conditions. A panic would add others, and the program would go on.
var oneAnswer = regexp.MustCompile(`^.*\n(  (traffic|assumes|remarks)  .*\n)*$`)

// agreedCode is the exit code of verified-check. The test ends if that is not what the Go checker leads one to expect.
func agreedCode(t *testing.T, folder, text string) int {
	t.Helper()
	path := testenv.FileIn(t, folder, "proof.bundle", text)
	inLean := run(t, verifiedCheck(t, path))
	inGo := checkInGo(t, path)

	isExcused := inLean.code == notProved && inGo.code != malformed && lacksTheorem(parse(text))
	if inLean.code != inGo.code && !isExcused || !oneAnswer.MatchString(inLean.text) {
		t.Fatalf("Lean exits %d: %sGo exits %d: %s\n%s", inLean.code, inLean.text, inGo.code, inGo.text, text)
	}
	return inLean.code
}

// checkInGo answers as "boomgate check" does.
func checkInGo(t *testing.T, path string) answer {
	found, err := boomgate.Check(t.Context(), path, nil)
	switch {
	case err != nil:
		return answer{code: malformed, text: err.Error()}
	case !found.Holds:
		return answer{code: doesNotHold, text: found.Reason}
	}
	return answer{code: holds, text: found.Reason}
}

// lacksTheorem has the only reasons for which verified-check may exit with 3.
func lacksTheorem(b *bundle.Bundle) bool {
	method := b.Evidence.Method
	isProof := method.Verdict() == "deadlock-free"
	switch {
	case !slices.Contains(provedMethods, method):
		return true
	case b.Mesh != nil:
		// Under a plan, the only fault with a theorem is a channel that lacks room.
		pair := b.Evidence.Pair
		lacksChannel := method == "lost" && pair != nil && !b.Mesh.Table.Linked(pair[0], pair[1])
		return b.Mesh.Table.Plan() != nil && (method == "cycle" || lacksChannel)
	case !isProof:
		namesPackets := method == "cycle" || len(b.Evidence.Packets) > 0
		return b.Network.Plan != nil && namesPackets || b.Certificate().NeedsGroups()
	}
	return multicastLacksTheorem(b.Network, method)
}

// multicastLacksTheorem is false without multicast, and for an order that claims no more than cut-through.
func multicastLacksTheorem(network *bundle.Network, method check.Method) bool {
	isGroup := func(h bundle.Header) bool { return h.Dest == fabric.NoTerminal }
	hasGroups := slices.ContainsFunc(network.Headers, isGroup)
	if !hasGroups && len(network.Multicasts) == 0 {
		return false
	}
	if method != check.Order || network.Plan != nil {
		return true
	}

	isLong := func(h bundle.Header) bool { return h.Flits != 1 }
	hasLongCopies := hasGroups
	for _, packet := range network.Multicasts {
		for _, header := range packet.Headers {
			hasLongCopies = hasLongCopies || isLong(network.Headers[header])
		}
	}
	return !hasLongCopies && slices.ContainsFunc(network.Headers, isLong)
}
