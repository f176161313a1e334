package frrtest

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
)

// failure names cables and switches as --fail does. It is nil for a healthy fabric.
type failure []string

func (f failure) String() string {
	if f == nil {
		return "healthy"
	}
	return strings.Join(f, ",")
}

func (f failure) has(part string) bool { return slices.Contains(f, part) }

func (f failure) includes(other failure) bool { return len(without(other, f)) == 0 }

// cuts reports whether the cable between two switches is down. A switch fails by losing all of its cables.
func (f failure) cuts(a, b string) bool {
	return f.has(a) || f.has(b) || f.has(cable{a, b}.String()) || f.has(cable{b, a}.String())
}

// allFailures gives the chosen ones, and then the others in an order that the seed and the label decide.
// The kinds take turns, so that a short run has some of each, and a long one all pairs before most triples.
func (s shape) allFailures(chosen []failure, label string) []failure {
	random := rand.New(rand.NewPCG(*failureSeed, uint64(crc32.ChecksumIEEE([]byte(label)))))
	var cables []string
	for _, c := range s.cables {
		cables = append(cables, c.String())
	}
	singles := subsets(cables, 1)
	pairs := subsets(cables, 2)
	triples := subsets(cables, 3)
	switches := subsets(s.switches(), 1)
	for _, kind := range [][]failure{singles, pairs, triples, switches} {
		random.Shuffle(len(kind), func(i, j int) { kind[i], kind[j] = kind[j], kind[i] })
	}

	all := slices.Clone(chosen)
	turns := []*[]failure{&singles, &switches, &triples, &pairs, &pairs, &pairs}
	for len(singles)+len(pairs)+len(triples)+len(switches) > 0 {
		for _, kind := range turns {
			if len(*kind) > 0 {
				all = appendIfNew(all, (*kind)[0])
				*kind = (*kind)[1:]
			}
		}
	}
	return all
}

func appendIfNew(all []failure, f failure) []failure {
	if slices.ContainsFunc(all, func(other failure) bool { return slices.Equal(f, other) }) {
		return all
	}
	return append(all, f)
}

func subsets(parts []string, size int) []failure {
	if size == 0 {
		return []failure{nil}
	}
	var all []failure
	for i, first := range parts {
		for _, rest := range subsets(parts[i+1:], size-1) {
			all = append(all, append(failure{first}, rest...))
		}
	}
	return all
}
