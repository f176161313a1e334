package failures

import (
	"io"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/internal/textio"
)

const (
	formatName = "boomgate-failures"
	version    = 1
)

// Write writes a file of results.
func (r *Results) Write(w io.Writer) error {
	r.conclude()
	out := json.NewEncoder(w)
	out.SetIndent("", " ")
	out.SetEscapeHTML(false)
	return out.Encode(r)
}

// Read reads such a file, calling it name in errors. It works out the verdict anew.
func Read(name string, from io.Reader) (*Results, error) {
	file, err := textio.ReadObject(name, from, formatName, version)
	if err != nil {
		return nil, err
	}
	r := new(Results)
	if err := file.Decode(r); err != nil {
		return nil, err
	}

	for i, shard := range r.Shards {
		isInOrder := i == 0 || shard.Shard > r.Shards[i-1].Shard
		if !shard.isPossible() || shard.Of != r.Shards[0].Of || !isInOrder {
			return nil, textio.Errorf(name, 0, "shard %d/%d is damaged", shard.Shard, shard.Of)
		}
	}
	if len(r.Shards) == 0 || !r.addsUp() || !slices.IsSortedFunc(r.Smallest, compareCases) {
		return nil, textio.Errorf(name, 0, "the counts do not add up; the file is damaged")
	}

	r.conclude()
	return r, nil
}

func (s Shard) isPossible() bool {
	exists := s.Shard >= 1 && s.Shard <= s.Of
	return exists && s.Done >= 0 && s.Done <= s.Cases && s.Cases <= mostCases
}

// addsUp reports whether the shards and the verdicts both account for all cases.
func (r *Results) addsUp() bool {
	done := 0
	for _, shard := range r.Shards {
		done += shard.Done
	}
	counted := 0
	for _, verdict := range verdicts {
		counted += max(r.Counts[verdict], 0)
	}
	return len(r.Counts) == len(verdicts) && done == r.Cases && counted == r.Cases
}
