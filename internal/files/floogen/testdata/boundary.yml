name: boundary
description: Two meshes with a gap in their coordinates, and endpoints on the boundary.
network_type: narrow-wide
routing: {route_algo: XY, decouple_rw: Phys}
protocols:
  - {name: in, type: narrow, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
  - {name: out, type: narrow, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
  - {name: dma, type: wide, protocol: AXI4, data_width: 512, addr_width: 32, id_width: 4}
  - {name: mem, type: wide, protocol: AXI4, data_width: 512, addr_width: 32, id_width: 4}
endpoints:
  - name: tile
    array: [2, 2]
    addr_range: {base: 0, size: 0x1000}
    mgr_port_protocol: [in, dma]
    sbr_port_protocol: [out, mem]
  - {name: ram, addr_range: {base: 0x1_0000, size: 0x1000}, sbr_port_protocol: [mem]}
  - {name: cpu, mgr_port_protocol: [in]}
  - {name: io, addr_range: {base: 0x2_0000, size: 0x1000}, sbr_port_protocol: [out]}
routers:
  - {name: r, array: [2, 2], degree: 5}
  - {name: far, array: [1, 2], degree: 5, xy_id_offset: {x: 4}}
connections:
  - {src: r, src_range: [[1, 1], [0, 1]], src_dir: East, dst: far, dst_range: [[0, 0], [0, 1]], dst_dir: West}
  - {src: tile, src_range: [[0, 1], [0, 1]], dst: r, dst_range: [[0, 1], [0, 1]], dst_dir: Eject}
  - {src: ram, dst: r, dst_idx: [0, 1], dst_dir: West}
  - {src: r, src_idx: [1, 0], src_dir: South, dst: cpu}
  - {src: io, dst: far, dst_idx: [0, 1], dst_dir: Eject}
