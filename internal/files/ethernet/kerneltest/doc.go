// Package kerneltest has only tests. They build random fabrics in network namespaces, capture them, and hold
// what boomgate makes of the capture against what the kernel answers to `ip route get`.
//
// Start with TestAgainstKernel. A long run, and one fabric of it:
//
//	go test ./internal/files/ethernet/kerneltest -v -timeout 1h -fabrics 500
//	go test ./internal/files/ethernet/kerneltest -v -fabrics 1 -seed 123
package kerneltest
