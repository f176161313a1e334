// Package files reads networks and their routes from files, and writes them.
//
// Reading gives the [Contents]: what the files say. It computes no routes. Package assemble then makes a
// design of the Contents. Each file, row and option that is given shapes the Contents, is named in their
// Scope, or is refused. Writing proves nothing either; to write only what is proved, use the module's root.
//
// Start with [Reader.Read] in read.go, and the list of families in family.go. A family is a group of kinds
// of file that are read together. Each has a file family_*.go here, and its parsers in a package below.
//
// # Adding a topology format
//
// Write a file in package netfile with two functions, as topology_ibsim.go has them:
//
//	func IsMine(head []byte) bool                                // head is the first 64 KiB of a file
//	func ReadMine(name string, r io.Reader) (*Topology, error)   // only Topology.Fabric must be set
//
// Then add a line to networkKinds in networkkinds.go. IsMine must be false for every edge list, and true from the
// head alone, since a file that nothing claims may be read as an edge list.
//
// # Adding a family
//
// Write a file family_mine.go, and add mineFamily{} to newFamilies in family.go. The least that gives a
// network with routes is this, where parseMine is a func(name string, r io.Reader) (*route.Design, error):
//
//	type mineFamily struct{}
//
//	func (mineFamily) traits() familyTraits { return familyTraits{} }
//
//	func (mineFamily) claims(in input) bool {
//		lines := textio.NewLines(in.Name, bytes.NewReader(in.Head)) // which passes over comments
//		return lines.Next() && strings.HasPrefix(lines.Text(), "my-routes version ")
//	}
//
//	func (mineFamily) read(_ context.Context, r *reading, files []input) error {
//		return r.readEach(files, "my routes", parseMine)
//	}
//
// It claims every version, so that parseMine can refuse a later one by name, with textio.CheckVersion.
// textio.Lines shows comments only to its OnComment.
//
// familyTraits lists what else a family may have, such as formats to write or options of its own.
// If its parsers get a package of their own, add that to the list in docs/proofs.md, since the checker links it.
//
// # Failing closed
//
// A parser refuses bad input with textio.Errorf, which has the file and the line. Whatever a file shows and
// the model lacks is a gap, from textio.Lack or a route.Caveat with Missing, and makes the verdict undecided.
// textio.Notef is only for what cannot change a verdict. strays.go looks for gaps in the files that no family reads.
package files
