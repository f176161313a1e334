package iproute

import "strings"

// This file cuts the text of a route or a next hop into fields.

// keyOfWord has the words that one value follows. Some mean nothing here, but their values must not be taken for keys.
var keyOfWord = map[string]string{
	"dev": "dev", "table": "table", "vrf": "table", "metric": "metric", "nhid": "nhid", "from": "from",
	"tos": "tos", "dsfield": "tos", "pref": "pref", "proto": "protocol", "scope": "scope", "src": "prefsrc",
	"weight": "weight", "realm": "flow", "realms": "flow", "mark": "mark", "uid": "uid", "iif": "iif",
	"expires": "expires", "error": "error", "users": "users", "used": "used", "age": "age", "ipid": "ipid",
	"ts": "ts", "tsage": "tsage", "ttl-propogate": "ttl-propogate",

	"id": "id", "group": "group", "type": "type", "buckets": "buckets", "idle_timer": "idle_timer",
	"unbalanced_timer": "unbalanced_timer", "unbalanced_time": "unbalanced_time", "hw_stats": "hw_stats",
}

// tunings are what ip calls a route's metrics. They have no say in where packets go.
var tunings = setOf("mtu window rtt rttvar ssthresh cwnd advmss reordering hoplimit initcwnd features rto_min " +
	"initrwnd quickack congctl congestion fastopen_no_cookie ecn tcp_usec_ts")

var flagWords = setOf("dead onlink pervasive offload trap notify linkdown unresolved " +
	"rt_offload rt_trap rt_offload_failed")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// wordReader turns words into fields.
type wordReader struct {
	rest   []string
	fields []field
}

func fieldsOfWords(words []string) ([]field, error) {
	r := wordReader{rest: words, fields: make([]field, 0, len(words)/2+1)}
	for len(r.rest) > 0 {
		if err := r.readField(r.take()); err != nil {
			return nil, err
		}
	}
	markRepeats(r.fields)
	return r.fields, nil
}

// peek and take give "" at the end.
func (r *wordReader) peek() string {
	if len(r.rest) == 0 {
		return ""
	}
	return r.rest[0]
}

func (r *wordReader) take() string {
	word := r.peek()
	r.rest = r.rest[min(1, len(r.rest)):]
	return word
}

func (r *wordReader) skip(word string) bool {
	isNext := r.peek() == word
	if isNext {
		r.take()
	}
	return isNext
}

func (r *wordReader) add(f field) { r.fields = append(r.fields, f) }

// addValue takes the value that follows a word.
func (r *wordReader) addValue(word, key string) error {
	value := r.take()
	if value == "" {
		return errNoValue(word)
	}
	r.add(field{key: key, value: value})
	return nil
}

func (r *wordReader) readField(word string) error {
	switch {
	case keyOfWord[word] != "":
		return r.addValue(word, keyOfWord[word])
	case word == "via":
		return r.readGateway()
	case word == "encap":
		return r.readEncapsulation()
	case word == "as":
		r.skip("to")
		return r.addValue(word, "to")
	case tunings[word]:
		return r.skipTuning(word)
	case flagWords[word]:
		r.add(field{key: flagKey, value: word})
	case word == "blackhole" || word == "fdb":
		r.add(field{key: word})
	case word == "cache":
		r.readCacheFlags()
	default:
		r.add(unknown("word", word))
	}
	return nil
}

// readGateway also takes "via inet6 fe80::1", for a gateway of another family than the route's.
func (r *wordReader) readGateway() error {
	switch family := r.peek(); family {
	case "inet", "inet6":
		r.take()
		return r.addValue("via", "via")
	case "link", "packet", "mpls":
		r.take()
		r.take()
		r.add(unknown("family of gateway", family))
		return nil
	}
	return r.addValue("via", "gateway")
}

func (r *wordReader) skipTuning(word string) error {
	r.skip("lock")
	if word != "features" {
		if r.take() == "" {
			return errNoValue(word)
		}
		return nil
	}

	r.skip("ecn")
	r.skip("tcp_usec_ts")
	if strings.HasPrefix(r.peek(), "0") {
		r.take()
	}
	return nil
}

func (r *wordReader) readCacheFlags() {
	flags := ""
	if strings.HasPrefix(r.peek(), "<") {
		flags = r.take()
	}
	r.add(field{key: "cache", value: flags})
}
