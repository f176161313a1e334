package verify

import (
	"reflect"
	"testing"
)

func TestTheFewestClassesAreSuggestedWhateverTheProtocolHas(t *testing.T) {
	want := &Classes{Groups: [][]string{{"read", "write"}, {"snoop"}, {"data"}}, Fewest: true}
	for name, messages := range map[string]string{
		"too few":        coherence("one", "one", "one", "one"),
		"just those":     coherence("ask", "ask", "snoop", "data"),
		"one too many":   coherence("read", "write", "snoop", "data"),
		"as many, amiss": coherence("read", "write", "rest", "rest"),
	} {
		r, err := Routing(t.Context(), onALine(t, 3, messages), Options{Classes: true})
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(r.Classes, want) {
			t.Errorf("%s: %s, with the classes %+v", name, r.Verdict, r.Classes)
		}
	}
}

// The note causes nothing and is caused by nothing, so it could share either class. The search tries the first.
func TestClassesThatAreProvedAndFewestAreKept(t *testing.T) {
	const messages = "message,src,dst,class,causes\nask,*,*,low,answer\nanswer,*,sender,high,\nnote,*,*,high,\n"
	r, err := Routing(t.Context(), onALine(t, 3, messages), Options{Classes: true})
	if err != nil {
		t.Fatal(err)
	}
	want := &Classes{Groups: [][]string{{"ask"}, {"answer", "note"}}, Fewest: true}
	if !reflect.DeepEqual(r.Classes, want) {
		t.Errorf("got %+v, want %+v", r.Classes, want)
	}
}
