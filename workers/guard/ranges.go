package guard

import (
	"net/netip"
	"slices"
)

// A reach is what it takes to connect to an address. A greater one is stricter.
type reach int

const (
	public    reach = iota
	private         // needs the operator's leave
	forbidden       // is never dialled
)

var (
	// metadata lists the cloud metadata services that are not link-local.
	metadata = prefixes(
		"100.100.100.200/32", // Alibaba
		"168.63.129.16/32",   // Azure
		"192.0.0.192/32",     // Oracle
		"fd00:ec2::/32",      // AWS
		"fd20:ce::254/128",   // Google
	)
	// reserved lists what is not on the internet, though netip calls it global and not private.
	reserved = prefixes(
		"0.0.0.0/8",     // this network
		"100.64.0.0/10", // carrier-grade NAT
		"192.0.0.0/24",  // protocol assignments
		"198.18.0.0/15", // benchmarking
		"240.0.0.0/4",   // future use
		"::/8",          // retired and local ways of carrying IPv4
		"2001::/32",     // Teredo
		"fec0::/10",     // site-local
	)

	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
	// lowIPv4 lists the other ranges whose last four bytes may be an IPv4 address.
	lowIPv4 = prefixes("::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48")
)

func classify(ip netip.Addr) reach {
	ip = ip.WithZone("").Unmap() // no prefix contains an address with a zone
	b := ip.As16()
	low := netip.AddrFrom4([4]byte(b[12:]))
	switch {
	case nat64.Contains(ip):
		return classify(low)
	case sixToFour.Contains(ip):
		return classify(netip.AddrFrom4([4]byte(b[2:6])))
	case within(lowIPv4, ip):
		return max(private, classify(low))
	case ip.IsLinkLocalUnicast(), ip.IsLinkLocalMulticast(), within(metadata, ip):
		return forbidden
	case !ip.IsGlobalUnicast(), ip.IsPrivate(), within(reserved, ip):
		return private
	}
	return public
}

func within(ranges []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func prefixes(ranges ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(ranges))
	for i, r := range ranges {
		parsed[i] = netip.MustParsePrefix(r)
	}
	return parsed
}
