# Wires the circuit in decoder.v into a mesh, so that the proof is of the Verilog.
#
#   yosys -p 'read_verilog decoder.v; prep -memx -flatten -top decoder; memory_map; techmap -max_iter 1 -map undefined.v' \
#     -p 'setundef -undriven -anyseq; synth; dffunmap; aigmap; write_aiger -ascii -symbols decoder.aag'
#   boomgate verify mesh:16x16 --routing decoder.star

decoder = circuit("decoder.aag")

WAYS = [(0, +1), (0, -1), (1, +1), (1, -1)]  # by the bit of the output

def decode(at, dst, packet):
    from_west = packet.came_from != None and packet.came_from == at.step(0, -1)
    return decoder(x = at.coord[0], y = at.coord[1], to_x = dst.coord[0], to_y = dst.coord[1], from_west = from_west)

def deliver(at, packet):
    out = decode(at, at, packet)
    return out.eject == 1 and out.ways == 0

def route(at, dst, packet):
    out = decode(at, dst, packet)
    if out.eject:
        return []  # at another router, or with another output open too, so the packet may be lost
    return [hop(at.step(dim, by)) for bit, (dim, by) in enumerate(WAYS) if out.ways >> bit & 1]
