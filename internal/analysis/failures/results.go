package failures

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/verify"
)

// MaxListed bounds the smallest sets of each verdict.
const MaxListed = 1000

// ErrOtherAnalysis refuses results that do not belong together.
var ErrOtherAnalysis = fmt.Errorf("the results are of another design, other %s or another shard", option.Plural)

// verdicts are the keys of Results.Counts.
var verdicts = []verify.Verdict{verify.DeadlockFree, verify.Deadlock, verify.Broken, verify.Undecided}

// Results are those of an Analysis, or of some of its shards.
type Results struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Digest is that of the design and the question. Only results with the same one can be resumed or merged.
	Digest string `json:"study"`
	// Verdict is the worst of any case, and of the Intact design.
	// It is Undecided, and not DeadlockFree, while some cases were not tried.
	Verdict     verify.Verdict `json:"verdict"`
	DeadCables  int            `json:"dead_cables"`
	DeadRouters int            `json:"dead_routers"`
	// Routes says what becomes of them in each case: "computed anew", "settled anew", "repaired" or "unchanged".
	Routes string `json:"routes"`
	// Cases counts those tried, and Possible, in digits, all that there are.
	Cases    int                    `json:"cases"`
	Possible json.Number            `json:"possible"`
	Counts   map[verify.Verdict]int `json:"counts"`
	Sampled  bool                   `json:"sampled"`
	Seed     uint64                 `json:"seed,omitempty"`
	Shards   []Shard                `json:"shards"`

	// Intact is the design with no further failure, and no repair.
	Intact Case `json:"intact"`
	// Smallest lists sets that are not proved, and of which no part has the same verdict. It is sorted by verdict.
	Smallest []Case `json:"smallest"`
	// Busiest is the case with the highest load, of those that deliver everything.
	Busiest *Case `json:"busiest,omitempty"`

	Covers      string       `json:"covers"`
	Assumptions []string     `json:"assumptions,omitempty"`
	Files       []files.File `json:"files,omitempty"`
	PassedOver  []string     `json:"passed_over,omitempty"`
}

// Shard is a share of the cases, of which the first so many are done.
type Shard struct {
	Shard int `json:"shard"`
	Of    int `json:"of"`
	Cases int `json:"cases"`
	Done  int `json:"done"`
}

// Case is one set of failures.
type Case struct {
	Failed  []string       `json:"failed"`
	Verdict verify.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
	// Load is the most paths on a channel, if hashes spread them evenly. It is 0 where packets choose.
	Load    float64 `json:"max_link_load,omitempty"`
	Command string  `json:"command,omitempty"`
	// UpDown, for a deadlock of shortest paths in Ethernet, is what routes that go only up and then down would give.
	UpDown string `json:"under_up_down,omitempty"`
	// Parts are the numbers of what has failed, which keep the lists in one order.
	Parts []int `json:"parts"`
}

// compareCases gives the order of Results.Smallest.
func compareCases(a, b Case) int {
	return cmp.Or(
		cmp.Compare(a.Verdict, b.Verdict),
		cmp.Compare(len(a.Parts), len(b.Parts)),
		slices.Compare(a.Parts, b.Parts),
	)
}

// isBusiest reports whether c should replace Busiest. The parts break a tie, so the order of the cases does not matter.
func (r *Results) isBusiest(c Case) bool {
	switch {
	case c.Load <= 0:
		return false
	case r.Busiest == nil:
		return true
	case c.Load != r.Busiest.Load:
		return c.Load > r.Busiest.Load
	}
	return slices.Compare(c.Parts, r.Busiest.Parts) < 0
}

// wouldList reports whether c is not in Smallest, and would be among the first MaxListed of its verdict there.
func (r *Results) wouldList(c Case) bool {
	at, isListed := slices.BinarySearchFunc(r.Smallest, c, compareCases)
	return !isListed && at-r.startOf(c.Verdict) < MaxListed
}

// list puts c into Smallest, and drops the last of its verdict if that makes one too many.
func (r *Results) list(c Case) {
	at, _ := slices.BinarySearchFunc(r.Smallest, c, compareCases)
	r.Smallest = slices.Insert(r.Smallest, at, c)

	surplus := r.startOf(c.Verdict) + MaxListed
	if surplus < len(r.Smallest) && r.Smallest[surplus].Verdict == c.Verdict {
		r.Smallest = slices.Delete(r.Smallest, surplus, surplus+1)
	}
}

// startOf is where the cases of a verdict begin in Smallest.
func (r *Results) startOf(verdict verify.Verdict) int {
	start, _ := slices.BinarySearchFunc(r.Smallest, Case{Verdict: verdict}, compareCases)
	return start
}

// Missing reports whether a shard is not there, or not finished.
func (r *Results) Missing() bool { return len(r.Shards) < r.Shards[0].Of || r.Unfinished() }

// Unfinished reports whether one of the shards that are there has cases left.
func (r *Results) Unfinished() bool {
	return slices.ContainsFunc(r.Shards, func(s Shard) bool { return s.Done < s.Cases })
}

// ProvesItsShards reports whether the intact design and every case that was tried are proved,
// and sampling has left none out.
func (r *Results) ProvesItsShards() bool {
	unproved := r.Counts[verify.Broken] + r.Counts[verify.Deadlock] + r.Counts[verify.Undecided]
	return unproved == 0 && r.Intact.Verdict == verify.DeadlockFree && !r.Sampled
}

// conclude sets the Verdict. It counts the intact design too, as a failure may break the very cycle that it has.
func (r *Results) conclude() {
	has := func(verdict verify.Verdict) bool { return r.Counts[verdict] > 0 || r.Intact.Verdict == verdict }
	switch {
	case has(verify.Broken):
		r.Verdict = verify.Broken
	case has(verify.Deadlock):
		r.Verdict = verify.Deadlock
	case !r.ProvesItsShards() || r.Missing():
		r.Verdict = verify.Undecided
	default:
		r.Verdict = verify.DeadlockFree
	}
}

// clone is a copy to which cases can be added.
func (r *Results) clone() *Results {
	c := *r
	c.Counts = maps.Clone(r.Counts)
	c.Shards = slices.Clone(r.Shards)
	c.Smallest = slices.Clone(r.Smallest)
	return &c
}

// Merge adds the results of other shards.
func (r *Results) Merge(other *Results) error {
	if other.Digest != r.Digest || other.Shards[0].Of != r.Shards[0].Of {
		return ErrOtherAnalysis
	}
	for _, s := range other.Shards {
		if slices.ContainsFunc(r.Shards, func(own Shard) bool { return own.Shard == s.Shard }) {
			return fmt.Errorf("shard %d/%d is there twice", s.Shard, s.Of)
		}
	}

	r.Shards = slices.Concat(r.Shards, other.Shards)
	slices.SortFunc(r.Shards, func(a, b Shard) int { return cmp.Compare(a.Shard, b.Shard) })
	r.Cases += other.Cases
	for verdict, count := range other.Counts {
		r.Counts[verdict] += count
	}

	for _, c := range other.Smallest {
		if r.wouldList(c) {
			r.list(c)
		}
	}
	if other.Busiest != nil && r.isBusiest(*other.Busiest) {
		r.Busiest = other.Busiest
	}
	r.conclude()
	return nil
}
