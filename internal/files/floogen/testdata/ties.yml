name: ties
description: Most pairs have several shortest paths, and the endpoints' roles change the fringes of the search.
network_type: axi
routing: {route_algo: ID}
protocols:
  - {name: in, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
  - {name: out, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
endpoints:
  - {name: cpu, array: 2, mgr_port_protocol: [in]}
  - name: tile
    array: [3]
    addr_range: {base: 0x1_0000, size: 0x1000}
    mgr_port_protocol: [in]
    sbr_port_protocol: [out]
  - {name: ram, array: 2, addr_range: {base: 0x8000_0000, size: 0x1000}, sbr_port_protocol: [out]}
routers:
  - {name: hub}
  - {name: r, array: [3, 3], degree: 6}
connections:
  - {src: hub, dst: r, dst_range: [[0, 0], [0, 2]], allow_multi: true}
  - {src: r_2_1, dst: hub}
  - {src: cpu, src_range: [[0, 1]], dst: r, dst_range: [[2, 1], [2, 2]]}
  - {src: tile, src_range: [[2, 0]], dst: r, dst_range: [[0, 2], [0, 0]], dst_dir: Eject}
  - {src: hub, dst: ram, dst_idx: 0}
  - {src: ram_1, dst: r, dst_idx: [0, 2], dst_dir: 5}
