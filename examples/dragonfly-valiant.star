# Valiant's routing on a Dragonfly. The source picks a group to pass through, and the
# lane counts the global links that a packet has crossed, so it also tells the phase.
#
#   boomgate verify dragonfly:4,2 --routing dragonfly-valiant.star

lanes = 3

def group(router):
    return router.coord[1]

# For two groups, the routers at the ends of the cable between them.
cable = {(group(a), group(b)): (a, b) for a in net.routers for b in a.neighbours if group(a) != group(b)}

def tags(src, dst):
    if group(src) == group(dst):
        return [group(dst)]
    # The destination's own group stands for the minimal path.
    return [via for via in range(net.shape[1]) if via != group(src)]

def route(at, dst, packet):
    if group(at) == group(dst):
        return [hop(dst, lane = packet.lane)]
    goal = packet.tag if packet.lane == 0 else group(dst)
    near, far = cable[group(at), goal]
    if at != near:
        return [hop(near, lane = packet.lane)]
    return [hop(far, lane = packet.lane + 1)]
