package sim

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/multimesh"
	"github.com/boomgate/boomgate/route"
)

const noLink = linkID(fabric.NoChannel)

// submesh is one full mesh of the network. Its routers are known by their places in it.
type submesh struct {
	size          int32
	first, stride int32        // its routers are first, first+stride, and so on
	table         *route.Table // nil allows every detour
	links         []linkID     // by pair of places; nil in a lone, whole mesh, where that number is the link's
	firstPair     int32        // counted over all meshes
	buckets       []bucket     // by place, if detours are paced
}

// link is noLink where there is none.
func (m *submesh) link(a, b int32) linkID {
	if m.links == nil && a == b {
		return noLink
	}
	return m.linkApart(a, b)
}

// linkApart is link for two places that are known to differ.
func (m *submesh) linkApart(a, b int32) linkID {
	if m.links != nil {
		return m.links[a*m.size+b]
	}
	return a*m.size + b
}

// linksFrom counts the links that leave a place.
func (m *submesh) linksFrom(place int32) int64 {
	var links int64
	for other := range m.size {
		if m.link(place, other) != noLink {
			links++
		}
	}
	return links
}

func (m *submesh) place(router int32) int32 {
	if m.stride == 1 {
		return router - m.first
	}
	return (router - m.first) / m.stride
}

// pair numbers two places among those of all meshes.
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

// loneMesh takes the whole network for one mesh.
func loneMesh(n *network) submeshes {
	m := &submesh{size: n.routers, stride: 1, table: n.table}
	if n.table != nil && !n.table.Spec().Whole() {
		m.links = make([]linkID, n.channels)
		for id := range n.channels {
			m.links[id] = id
			if !n.exists(id) {
				m.links[id] = noLink
			}
		}
	}
	return submeshes{all: []*submesh{m}, pairs: n.channels}
}

func submeshesOf(r *multimesh.Routing) (submeshes, error) {
	s := submeshes{byAxis: make([][]*submesh, max(len(r.Shape().Dimensions), 1))}
	for _, own := range r.Submeshes() {
		table, err := own.Table()
		if err != nil {
			return submeshes{}, err
		}
		m := &submesh{
			size:      int32(own.Routers),
			first:     int32(own.First),
			stride:    int32(own.Stride),
			table:     table,
			firstPair: s.pairs,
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
		s.all = append(s.all, m)
		s.pairs += m.size * m.size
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
