package sim

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

const noLink = linkID(fabric.NoChannel)

// submesh is one full mesh of the network. Its routers are known by their places in it.
type submesh struct {
	size, first, stride int32
	table               *route.Table // nil allows every detour
	links               []linkID     // by pair of places; nil where that number is the link's
	firstPair           int32        // counted over all meshes
	buckets             []bucket     // by place, if detours are paced
}

func (m *submesh) link(a, b int32) linkID {
	switch {
	case m.links != nil:
		return m.links[a*m.size+b]
	case a == b || m.table != nil && !m.table.Linked(int(a), int(b)):
		return noLink
	}
	return a*m.size + b
}

func (m *submesh) place(router int32) int32 { return (router - m.first) / m.stride }

func (m *submesh) pair(a, b int32) int32 { return m.firstPair + a*m.size + b }

func (m *submesh) allows(src, via, dst int32) bool {
	if m.table == nil {
		return via != src && via != dst
	}
	return m.table.Legal(int(src), int(via), int(dst))
}

// submeshes is all the full meshes of a network.
type submeshes struct {
	all    []*submesh
	byAxis [][]*submesh // then by router
	pairs  int32
}

func loneMesh(n *network) submeshes {
	return submeshes{all: []*submesh{{size: n.routers, stride: 1, table: n.table}}, pairs: n.channels}
}

func submeshesOf(r *route.Meshes) (s submeshes, err error) {
	s.byAxis = make([][]*submesh, max(len(r.Shape().Dimensions), 1))
	for _, own := range r.Submeshes() {
		m := &submesh{size: int32(own.Routers), first: int32(own.First), stride: int32(own.Stride), firstPair: s.pairs}
		if m.table, err = own.Table(); err != nil {
			return s, err
		}
		for pair := range own.Routers * own.Routers {
			m.links = append(m.links, linkID(own.Channel(pair/own.Routers, pair%own.Routers)))
		}
		if s.byAxis[own.Axis] == nil {
			s.byAxis[own.Axis] = make([]*submesh, len(r.Fabric().Routers()))
		}
		for place := range m.size {
			s.byAxis[own.Axis][m.first+place*m.stride] = m
		}
		s.all, s.pairs = append(s.all, m), s.pairs+m.size*m.size
	}
	return s, nil
}

// joining is the mesh that holds both routers, or nil.
func (s *submeshes) joining(a, b int32) *submesh {
	if s.byAxis == nil {
		return s.all[0]
	}
	for _, byRouter := range s.byAxis {
		if byRouter != nil && byRouter[a] == byRouter[b] {
			return byRouter[a]
		}
	}
	return nil
}
