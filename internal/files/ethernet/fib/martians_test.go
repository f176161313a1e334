package fib_test

import "testing"

func TestLocalSources(t *testing.T) {
	checkLookups(t, []lookupCase{
		{
			name:  "IPv4 may drop them",
			files: files("local 10.0.0.0/24 dev lo table local; 10.0.1.0/24 dev a"),
			want:  "a | dropped by the rule against local sources",
			doubt: "a local route for the packet's source",
		},
		{
			name:  "but not the switch's own packets",
			files: files("local 10.0.0.0/24 dev lo table local; 10.0.1.0/24 dev a"),
			in:    "lo",
			want:  "a",
		},
		{
			name:  "a packet that is lost anyway",
			files: files("local 10.0.0.0/24 dev lo table local; blackhole 10.0.1.0/24"),
			want:  "blackhole",
		},
		{
			name:  "other sources",
			files: files("local 10.0.2.0/24 dev lo table local; 10.0.1.0/24 dev a"),
			want:  "a",
		},
		{
			name:   "IPv6 does not look",
			files:  files("local fd00::/64 dev lo table local; fd01::/64 dev a"),
			isIPv6: true,
			want:   "a",
		},
	})
}
