# Two chiplets on an interposer. Each of the three is a mesh in XY order, and is safe alone.
# Joined, a packet that leaves a chiplet can wait behind one that has just entered it.
# So a packet moves to lane 1 as it climbs into its last chiplet. With LAST = 0 it deadlocks.
#
#   boomgate verify chiplets.dot --routing chiplets.star

lanes = 2
LAST = 1

INTERPOSER = 0  # a router's coord is (x, y, die)

def die(router):
    return router.coord[2]

# The vertical cables of each chiplet, as (its own router, the interposer's).
bumps = {}
for router in net.routers:
    for below in router.neighbours:
        if die(router) != INTERPOSER and die(below) == INTERPOSER:
            bumps.setdefault(die(router), []).append((router, below))

def nearest_bump(router):
    return min(bumps[die(router)], key = lambda bump: net.distance(router, bump[0]))

def xy(at, goal, lane):
    dim = 0 if at.coord[0] != goal.coord[0] else 1
    return [hop(at.step(dim, +1 if goal.coord[dim] > at.coord[dim] else -1), lane = lane)]

def route(at, dst, packet):
    if die(at) == die(dst):
        return xy(at, dst, packet.lane)
    if die(at) == INTERPOSER:
        above, below = nearest_bump(dst)
        return [hop(above, lane = LAST)] if at == below else xy(at, below, 0)
    above, below = nearest_bump(at)
    return [hop(below)] if at == above else xy(at, above, 0)
