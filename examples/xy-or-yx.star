# A classic mistake. XY order cannot deadlock in a mesh, and neither can YX. Here the
# source picks one of the two, and both share a lane, so together they take every turn.
# To mend it, set lanes = 2, and give the hop lane = packet.tag.
#
#   boomgate verify mesh:4x4 --routing xy-or-yx.star

def tags(src, dst):
    return [0, 1]  # the dimension to finish first

def route(at, dst, packet):
    for dim in (packet.tag, 1 - packet.tag):
        apart = dst.coord[dim] - at.coord[dim]
        if apart != 0:
            return [hop(at.step(dim, +1 if apart > 0 else -1))]
