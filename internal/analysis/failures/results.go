package failures

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/files"
	"github.com/boomgate/boomgate/internal/option"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/internal/textio"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

const (
	formatName = "boomgate-failures"
	version    = 1
	// MaxListed bounds the smallest sets of each verdict.
	MaxListed = 1000
)

// ErrOtherStudy refuses results that do not belong together.
var ErrOtherStudy = fmt.Errorf("the results are of another design, other %s or another shard", option.Plural)

// Results are those of a study, or of some of its shards.
type Results struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Study is a digest of the design and the question.
	Study string `json:"study"`
	// Verdict is the worst of any case, and of the Intact design. It is Undecided, and not DeadlockFree, while some were not tried.
	Verdict     verify.Verdict `json:"verdict"`
	DeadCables  int            `json:"dead_cables"`
	DeadRouters int            `json:"dead_routers"`
	// Routes says what becomes of them in each case: they are "computed anew", "settled anew", "repaired" or "unchanged".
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
	// Smallest lists sets that are not proved, and of which no part has the same verdict.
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

func (s *Study) describe(ctx context.Context) error {
	intact, err := s.verdictOn(ctx, s.design.Routes, s.design.Scope())
	if err != nil {
		return err
	}
	subject, err := s.subject(ctx)
	if err != nil {
		return err
	}
	o, opt := outcomeOf(intact), s.opt
	if !opt.Repair {
		s.known.Store(fmt.Sprint([]int{}), o)
	}
	s.empty = Results{
		Format:      formatName,
		Version:     version,
		DeadCables:  opt.Cables,
		DeadRouters: opt.Routers,
		Routes:      "unchanged",
		Possible:    json.Number(s.cases.possible.String()),
		Counts:      map[verify.Verdict]int{verify.DeadlockFree: 0, verify.Deadlock: 0, verify.Broken: 0, verify.Undecided: 0},
		Sampled:     s.cases.sampled,
		Shards: []Shard{{
			Shard: opt.Shard,
			Of:    opt.Shards,
			Cases: (s.cases.count + opt.Shards - opt.Shard) / opt.Shards,
			Done:  0,
		}},
		Intact:      s.caseOf([]int{}, o),
		Smallest:    []Case{},
		Covers:      intact.Covers,
		Assumptions: intact.Assumptions,
		Files:       s.design.Files,
		PassedOver:  s.design.PassedOver,
	}
	if opt.Repair {
		s.empty.Routes = "repaired"
		for _, c := range s.design.Scope().IfRerouted {
			s.empty.Assumptions = append(s.empty.Assumptions, "once the tables are repaired, "+c.String())
		}
	} else if s.design.Algorithm != "" {
		s.empty.Routes = "computed anew"
	} else if s.design.Settles != "" {
		// The capture itself is judged as it is, and the cases under the model's assumptions.
		some, err := s.verify(ctx, s.parts[0])
		if err != nil {
			return err
		}
		s.empty.Routes = "settled anew"
		s.empty.Assumptions = some.Assumptions
	}
	if s.empty.Sampled {
		s.empty.Seed = opt.Seed
		subject += " shuffled" // shards belong together only if they have drawn their cases in one way
	}
	s.empty.Study = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendln(nil, subject, s.design.Recipe(), intact.Verdict, opt.Cables, opt.Routers, s.empty.Routes, opt.FlowControl, s.cases.count, s.empty.Seed)))
	return nil
}

// subject is a digest of the network and the bytes of its files, so that shards may run from copies.
func (s *Study) subject(ctx context.Context) (string, error) {
	hash := sha256.New()
	f := s.design.Routes.Fabric()
	fmt.Fprintln(hash, f.Routers(), f.Channels(), f.Terminals())
	for _, file := range s.design.Files {
		if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() {
			var routes check.Certificate // a pipe cannot be read again
			err := routes.SealRouting(ctx, s.design.Routes)
			return routes.Subject, err
		}
		content, err := os.Open(file.Path)
		if err == nil {
			_, err = io.Copy(hash, content)
			content.Close()
		}
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func (s *Study) caseOf(set []int, o outcome) Case {
	c := Case{Failed: []string{}, Verdict: o.verdict, Reason: o.reason, Load: o.load, UpDown: o.upDown, Parts: set}
	for _, part := range set {
		c.Failed = append(c.Failed, topology.Word(s.design.Whole(), s.parts[part]))
	}
	if s.opt.Command != nil {
		c.Command = s.opt.Command(c.Failed)
	}
	return c
}

// add counts a case, whose verdict the set least has too. Names are slow to find, so they are made only for what is kept.
func (s *Study) add(r *Results, set []int, own outcome, least []int, ofLeast outcome) {
	r.Cases++
	r.Counts[own.verdict]++
	if own.verdict != verify.Broken && r.isBusier(Case{Load: own.load, Parts: set}) {
		r.Busiest = new(s.caseOf(set, own))
	}
	if at, wanted := r.placeOf(Case{Verdict: own.verdict, Parts: least}); own.verdict != verify.DeadlockFree && wanted {
		r.list(at, s.caseOf(least, ofLeast))
	}
}

func (r *Results) isBusier(c Case) bool {
	return c.Load > 0 && (r.Busiest == nil || cmp.Or(cmp.Compare(r.Busiest.Load, c.Load), slices.Compare(c.Parts, r.Busiest.Parts)) < 0)
}

func compareCases(a, b Case) int {
	return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), len(a.Parts)-len(b.Parts), slices.Compare(a.Parts, b.Parts))
}

func (r *Results) placeOf(c Case) (at int, wanted bool) {
	at, known := slices.BinarySearchFunc(r.Smallest, c, compareCases)
	return at, !known && (at < MaxListed || r.Smallest[at-MaxListed].Verdict != c.Verdict)
}

func (r *Results) list(at int, c Case) {
	r.Smallest = slices.Insert(r.Smallest, at, c)
	start, _ := slices.BinarySearchFunc(r.Smallest, Case{Verdict: c.Verdict}, compareCases)
	if past := start + MaxListed; past < len(r.Smallest) && r.Smallest[past].Verdict == c.Verdict {
		r.Smallest = slices.Delete(r.Smallest, past, past+1)
	}
}

// Missing reports whether a shard is not there, or not finished.
func (r *Results) Missing() bool { return len(r.Shards) < r.Shards[0].Of || r.Unfinished() }

// Unfinished reports whether one of its shards is.
func (r *Results) Unfinished() bool {
	return slices.ContainsFunc(r.Shards, func(s Shard) bool { return s.Done < s.Cases })
}

// ProvesItsShards reports whether the intact design and every case that was tried are proved, and sampling has left none out.
func (r *Results) ProvesItsShards() bool {
	unproved := r.Counts[verify.Broken] + r.Counts[verify.Deadlock] + r.Counts[verify.Undecided]
	return unproved == 0 && r.Intact.Verdict == verify.DeadlockFree && !r.Sampled
}

// conclude counts the intact design too, as a failure may break the very cycle that it has.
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

func (r *Results) clone() *Results {
	c := *r
	c.Counts = maps.Clone(r.Counts)
	c.Shards = slices.Clone(r.Shards)
	c.Smallest = slices.Clone(r.Smallest)
	return &c
}

// Merge adds the results of other shards.
func (r *Results) Merge(other *Results) error {
	if other.Study != r.Study || other.Shards[0].Of != r.Shards[0].Of {
		return ErrOtherStudy
	}
	for _, s := range other.Shards {
		if slices.ContainsFunc(r.Shards, func(own Shard) bool { return own.Shard == s.Shard }) {
			return fmt.Errorf("shard %d/%d is there twice", s.Shard, s.Of)
		}
	}
	r.Shards = slices.SortedFunc(slices.Values(slices.Concat(r.Shards, other.Shards)), func(a, b Shard) int { return a.Shard - b.Shard })
	r.Cases = r.Cases + other.Cases
	for verdict, count := range other.Counts {
		r.Counts[verdict] += count
	}
	for _, c := range other.Smallest {
		if at, wanted := r.placeOf(c); wanted {
			r.list(at, c)
		}
	}
	if other.Busiest != nil && r.isBusier(*other.Busiest) {
		r.Busiest = other.Busiest
	}
	r.conclude()
	return nil
}

// Write writes a file of results.
func (r *Results) Write(w io.Writer) error {
	r.conclude()
	out := json.NewEncoder(w)
	out.SetIndent("", " ")
	out.SetEscapeHTML(false)
	return out.Encode(r)
}

// Read reads such a file, calling it name in errors.
func Read(name string, from io.Reader) (*Results, error) {
	file, err := textio.ReadObject(name, from, formatName, version)
	if err != nil {
		return nil, err
	}
	r := new(Results)
	if err := file.Decode(r); err != nil {
		return nil, err
	}
	done := 0
	counted := 0
	known := []verify.Verdict{verify.DeadlockFree, verify.Deadlock, verify.Broken, verify.Undecided}
	for i, s := range r.Shards {
		done += s.Done
		if s.Of != r.Shards[0].Of || s.Shard < 1 || s.Shard > s.Of || s.Done < 0 || s.Done > s.Cases || s.Cases > MostCases || i > 0 && s.Shard <= r.Shards[i-1].Shard {
			return nil, textio.Errorf(name, 0, "shard %d/%d is damaged", s.Shard, s.Of)
		}
	}
	for _, verdict := range known {
		counted += max(r.Counts[verdict], 0)
	}
	if len(r.Shards) == 0 || len(r.Counts) != len(known) || done != r.Cases || counted != r.Cases || !slices.IsSortedFunc(r.Smallest, compareCases) {
		return nil, textio.Errorf(name, 0, "the counts do not add up; the file is damaged")
	}
	r.conclude()
	return r, nil
}
