package verify

import (
	"context"
	"math/bits"

	"github.com/boomgate/boomgate/cdg"
	"github.com/boomgate/boomgate/route"
)

// survey is what one pass over all journeys learns.
type survey struct {
	*explorer
	*delivery
	graph     *cdg.Sparse
	lanesUsed uint32
	multicast bool
	hashed    bool
	partial   bool // so much was lost that the pass was ended early
	// branches says that some packet has several hops. It chooses if it takes any that comes free.
	branches, chooses, choosesOnTheWay bool

	headers int
	// words are the buffers that the state wordsOf and those like it move to.
	words   []cdg.Word
	wordsOf int32
	// waits is kept only once a cycle shows that it is needed, and then lacks the first so many headers.
	waits  *folding
	missed int
}

// newSurvey follows the illegal detours of the OFC plan too, if opens is set.
func newSurvey(ctx context.Context, routing *route.Design, opens bool) (*survey, error) {
	x := newExplorer(routing)
	x.opens = opens
	return surveyOf(ctx, x)
}

func surveyOf(ctx context.Context, x *explorer) (*survey, error) {
	s := &survey{
		explorer: x,
		delivery: newDelivery(x),
		graph:    cdg.NewSparse(x.buffers.Count()),
		hashed:   x.routing.IsHashed(),
	}
	err := x.until(ctx, func(j *journeys) bool {
		s.partial = s.hopeless()
		if s.partial {
			return true
		}
		if s.waits == nil && s.chooses && !x.opens && s.headers >= 16 && bits.OnesCount(uint(s.headers)) == 1 {
			if _, acyclic, _ := cdg.Sort(ctx, s.graph); !acyclic {
				s.waits = newFolding(x.buffers, s.graph)
				s.missed = s.headers
			}
		}
		s.add(j)
		return false
	})
	if s.waits != nil {
		s.waits.flush()
	}
	return s, err
}

func (s *survey) add(j *journeys) {
	s.headers, s.wordsOf = s.headers+1, -1
	for at := range int32(len(j.states)) {
		here := &j.states[at]
		if !s.choosesOnTheWay && !j.multicast() && j.choices(at) > 1 {
			s.branches = true
			s.chooses = !s.hashed
			s.choosesOnTheWay = !s.hashed && here.buffer != noBuffer
		}
		if here.parent >= 0 {
			s.lanesUsed |= 1 << s.cameBy[at].Lane
		}
		if s.waits == nil && here.buffer != noBuffer {
			s.addWaits(j, at)
		}
	}
	if s.waits != nil {
		s.waits.add(j)
	}
	for _, pass := range j.passes {
		if from := j.states[pass[0]].buffer; from != noBuffer {
			s.graph.Add(int(from), int(pass[1]))
		}
	}
	s.multicast = s.multicast || j.multicast()
	if !j.multicast() {
		s.delivery.add(j, !s.branches)
	}
}

func (s *survey) addWaits(j *journeys, at int32) {
	here := &j.states[at]
	if here.like != s.wordsOf {
		s.words, s.wordsOf = s.words[:0], here.like
		for _, to := range j.next(at) {
			b := int(j.states[to].buffer)
			if len(s.words) == 0 || s.words[len(s.words)-1].Index != b/64 {
				s.words = append(s.words, cdg.Word{Index: b / 64})
			}
			s.words[len(s.words)-1].Bits |= 1 << (b % 64)
		}
	}
	for _, word := range s.words {
		s.graph.AddWord(int(here.buffer), word)
	}
}

// allWaits unfolds again the headers that the waits lack.
func (s *survey) allWaits(ctx context.Context) (*waits, error) {
	if s.waits == nil {
		s.waits = newFolding(s.buffers, s.graph)
		s.missed = s.headers
	}
	var err error
	s.waits.wanders = s.wanders
	if s.missed > 0 {
		err = s.until(ctx, func(j *journeys) bool {
			s.waits.add(j)
			s.missed--
			return s.missed == 0
		})
	}
	s.waits.flush()
	return s.waits.waits, err
}
