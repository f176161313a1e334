# Dimension order on a torus. Each ring would be a cycle, so a packet moves to
# lane 1 as it crosses the ring's wrap-around link, and starts each ring on lane 0.
#
#   boomgate verify torus:8x8 --routing dateline.star

lanes = 2

def route(at, dst, packet):
    for dim, size in enumerate(net.shape):
        ahead = (dst.coord[dim] - at.coord[dim]) % size
        if ahead == 0:
            continue
        way = +1 if ahead <= size // 2 else -1
        wraps = at.coord[dim] + way in (-1, size)
        same_ring = packet.came_from and packet.came_from.coord[dim] != at.coord[dim]
        lane = 1 if wraps else packet.lane if same_ring else 0
        return [hop(at.step(dim, way), lane = lane)]
