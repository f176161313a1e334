# A FlooNoC network for floogen: six tiles on a mesh, each with a narrow and a wide AXI interface.
name: tiles
description: Six tiles on a mesh
network_type: narrow-wide

routing:
  route_algo: XY

protocols:
  - {name: core, type: narrow, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 4}
  - {name: registers, type: narrow, protocol: AXI4, data_width: 64, addr_width: 32, id_width: 2}
  - {name: dma, type: wide, protocol: AXI4, data_width: 512, addr_width: 32, id_width: 3}
  - {name: memory, type: wide, protocol: AXI4, data_width: 512, addr_width: 32, id_width: 1}

endpoints:
  - name: tile
    array: [3, 2]
    addr_range: {base: 0x1000_0000, size: 0x4_0000}
    mgr_port_protocol: [core, dma]
    sbr_port_protocol: [registers, memory]

routers:
  - {name: router, array: [3, 2], degree: 5}

connections:
  - src: tile
    src_range: [[0, 2], [0, 1]]
    dst: router
    dst_range: [[0, 2], [0, 1]]
    dst_dir: Eject
