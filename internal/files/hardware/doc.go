// Package hardware writes routes as the files that routers load, and reads those back.
//
// There are two formats, each with its own files here:
//
//   - A [Layout] (layout*) holds the table of one full mesh. For each router and destination it has a mask, with a bit
//     for each port by which a packet may leave on a legal detour. [NewLayout] makes one, and [ReadLayout] reads it.
//   - A [Lookup] (lookup*) holds any routing on any network. Each router has a small memory of entries, one of which
//     the destination's address picks. [Compile] makes one, and [ReadLookup] reads it.
//
// Either is written in three ways that hold the same words: as a $readmemh image (WriteImage), a SystemVerilog module
// (WriteVerilog) and a C header (WriteHeader). Only images are read as routes. Modules and headers are just confirmed
// after writing, by a fingerprint of their numbers.
//
// An image has our comments, which say what its words mean. A dump has words alone, as a simulator or a chip gives
// them back. [ReadMemory] reads both, for either format.
//
// Start at layout.go or lookup.go. docs/formats/image.md specifies the formats, and docs/export.md shows their use.
// The templates call methods by name, so after a rename run the tests with iverilog and gcc installed.
package hardware
