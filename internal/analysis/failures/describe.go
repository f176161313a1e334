package failures

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	json "github.com/go-json-experiment/json/v1"

	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// emptyResults has all that is known before the first case: the question, and the verdict on the intact design.
func (a *Analysis) emptyResults(ctx context.Context) (*Results, error) {
	verified, err := a.verify(ctx, a.design.Routes)
	if err != nil {
		return nil, err
	}
	intact := outcomeOf([]int{}, verified)
	if !a.opt.Repair {
		a.known.Store(setKey(intact.set), intact)
	}

	shard := Shard{Shard: a.opt.Shard, Of: a.opt.Shards}
	shard.Cases = (a.cases.count + shard.Of - shard.Shard) / shard.Of
	r := &Results{
		Format:      formatName,
		Version:     version,
		DeadCables:  a.opt.Cables,
		DeadRouters: a.opt.Routers,
		Possible:    json.Number(a.cases.possible.String()),
		Counts:      map[verify.Verdict]int{},
		Sampled:     a.cases.sampled,
		Shards:      []Shard{shard},
		Intact:      a.caseOf(intact),
		Smallest:    []Case{},
		Covers:      verified.Covers,
		Assumptions: verified.Assumptions,
		Files:       a.design.Files,
		PassedOver:  a.design.PassedOver,
	}
	for _, verdict := range verdicts {
		r.Counts[verdict] = 0
	}
	if r.Sampled {
		r.Seed = a.opt.Seed
	}

	if err := a.describeRoutes(ctx, r); err != nil {
		return nil, err
	}
	r.Digest, err = a.digest(ctx, r)
	return r, err
}

// describeRoutes says in r what becomes of the routes in each case, and what that assumes.
func (a *Analysis) describeRoutes(ctx context.Context, r *Results) error {
	switch {
	case a.opt.Repair:
		r.Routes = "repaired"
		for _, caveat := range a.design.Scope().IfRerouted {
			r.Assumptions = append(r.Assumptions, "once the tables are repaired, "+caveat.String())
		}
	case a.design.Algorithm != "":
		r.Routes = "computed anew"
	case a.design.Settles != "":
		// The capture itself is judged as it is, and every case under the assumptions of the model.
		anyCase, err := a.verifyUnder(ctx, a.parts[0])
		if err != nil {
			return err
		}
		r.Routes = "settled anew"
		r.Assumptions = anyCase.Assumptions
	default:
		r.Routes = "unchanged"
	}
	return nil
}

// digest is the same for results that belong together. Stored results hold it, so what goes into it must stay.
func (a *Analysis) digest(ctx context.Context, r *Results) (string, error) {
	design, err := a.designDigest(ctx)
	if err != nil {
		return "", err
	}
	if r.Sampled {
		design += " shuffled" // shards belong together only if they have drawn their cases in one way
	}

	question := fmt.Appendln(nil, design, a.design.Recipe(), r.Intact.Verdict,
		r.DeadCables, r.DeadRouters, r.Routes, a.opt.FlowControl, a.cases.count, r.Seed)
	return fmt.Sprintf("%.16x", sha256.Sum256(question)), nil
}

// designDigest covers the network and the bytes of its files, but not their paths, so that shards may run from copies.
func (a *Analysis) designDigest(ctx context.Context) (string, error) {
	hash := sha256.New()
	f := a.design.Network()
	fmt.Fprintln(hash, f.Routers(), f.Channels(), f.Terminals())

	for _, file := range a.design.Files {
		if !canReadAgain(file.Path) {
			return a.routesDigest(ctx)
		}
		if err := copyFile(hash, file.Path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// routesDigest is the digest that a certificate would have. It is slower, and needs no file.
func (a *Analysis) routesDigest(ctx context.Context) (string, error) {
	var c check.Certificate
	err := c.SealRouting(ctx, a.design.Routes)
	return c.Subject, err
}

// canReadAgain is false of a pipe.
func canReadAgain(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	_, err = io.Copy(to, file)
	return err
}
