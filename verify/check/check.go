// Package check confirms the evidence behind a verdict. It is the part of boomgate that a sceptic has to read,
// so it trusts no search, and shares no deciding function with the verifier.
//
// [Routing] replays a [Certificate] against a design. Each argument of docs/proofs.md is one function of the same
// name, and methods.go lists them all. Start there, and then read walk.go, which follows packets for them.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/route"
)

// ErrRejected is wrapped by every error which says that evidence does not hold.
var ErrRejected = errors.New("the evidence does not hold")

func reject(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrRejected, fmt.Sprintf(format, args...))
}

// Routing confirms that c holds for a routing, within the scope that the routing states.
// Unless ctx ends, an error wraps ErrRejected.
func Routing(ctx context.Context, c *Certificate, routing route.Routing) error {
	if c == nil {
		return reject("there is no certificate")
	}
	design := route.DesignOf(routing)
	if err := design.Check(); err != nil {
		return reject("%v", err)
	}

	if err := c.Method.suitsFlowControl(design); err != nil {
		return err
	}
	if err := replay(ctx, c, design); err != nil {
		return err
	}
	if err := c.Within(design.Scope); err != nil {
		return err
	}
	if c.Floor == nil {
		return nil
	}
	return c.Floor.confirm(ctx, design)
}

// replay confirms that c was made for the design, and that its argument holds.
func replay(ctx context.Context, c *Certificate, design *route.Design) error {
	table := sealedTable(c, design)
	if table != nil && !c.Method.IsAboutRings() {
		return Table(ctx, c, table)
	}

	w := newWalker(design)
	subject, err := subjectOf(ctx, w, table)
	if err != nil {
		return err
	}
	if subject != c.Subject {
		return reject("the certificate was made for another routing")
	}
	return w.confirm(ctx, c)
}

// confirm replays the argument of c, whatever it was made for.
func (w *walker) confirm(ctx context.Context, c *Certificate) error {
	argument := c.Method.argument()
	if argument.confirm == nil {
		return reject("there is no method %.40q", c.Method)
	}
	if argument.verdict != deadlockFree {
		if err := w.findSent(ctx); err != nil {
			return err
		}
	}
	return argument.confirm(ctx, w, c)
}

// sealedTable is the design as a full-mesh table, if c speaks of it as one.
// Evidence about a network of one mesh may speak of it in either way, and its digest tells which.
func sealedTable(c *Certificate, design *route.Design) *route.Table {
	table := route.TableOf(design)
	if table != nil && multimesh.Of(design) != nil && c.Subject != tableDigest(table) {
		return nil
	}
	return table
}
