name: tree
description: Two roots, which make a loop of every two leaves. It also has parameters and a merged mapping.
network_type: axi
params:
  leaves: 3
  tiles: "${2 * leaves}"
  algorithm: ID
routing:
  route_algo: "${algorithm}"
protocols:
  - {name: in, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
  - {name: out, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
endpoints:
  - &tile
    name: tile
    array: "${tiles}"
    addr_range: {base: 0, size: "${1 << 12}"}
    mgr_port_protocol: [in]
    sbr_port_protocol: [out]
  - <<: *tile
    name: io
    array:
    addr_range: [{start: 0x10_0000, end: 0x20_0000}, {start: 0x30_0000, size: 16}]
routers:
  - {name: r, tree: [1, "${leaves}"]}
  - {name: spare}
connections:
  - {src: spare, dst: r, dst_lvl: 1, allow_multi: true}
  - {src: tile, src_range: [[0, "${tiles - 1}"]], dst: r, dst_lvl: 1, allow_multi: true}
  - {src: io, dst: spare}
