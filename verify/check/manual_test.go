package check_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/verify/check"
)

// matches lists the groups of each match of a pattern in a file of the module.
func matches(t *testing.T, path, pattern string) [][]string {
	t.Helper()
	text, err := os.ReadFile(testenv.Path(path))
	if err != nil {
		t.Fatal(err)
	}

	var all [][]string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		all = append(all, match[1:])
	}
	if all == nil {
		t.Fatalf("%s has nothing like %s", path, pattern)
	}
	return all
}

func TestTheManualNamesFunctionsThatExist(t *testing.T) {
	for _, link := range matches(t, "docs/proofs.md", "\\[`(\\w+)`\\]\\(\\.\\./(verify/check/\\w+\\.go)\\)") {
		function, file := link[0], link[1]
		matches(t, file, `(?m)^func (\(.*?\) )?`+function+`\(`)
	}
}

func TestEachMethodHasAFunctionOfItsNameInTheManual(t *testing.T) {
	var documented []string
	for _, row := range matches(t, "docs/proofs.md", "(?m)^\\| `([a-z-]+)` \\|.*\\| \\[`(\\w+)`\\]") {
		method, function := row[0], row[1]
		documented = append(documented, method)

		if !strings.EqualFold(function, strings.ReplaceAll(method, "-", "")) {
			t.Errorf("the method %s has the function %s", method, function)
		}
		if m := check.Method(method); m.Verdict() == "" || m.Shows() == "" {
			t.Errorf("the checker does not know the method %s", method)
		}
	}

	var known []string
	for _, name := range matches(t, "verify/check/methods.go", `case proofs\.(\w+):`) {
		value := matches(t, "internal/proofs/proofs.go", `\t`+name[0]+` += "(.*)"`)
		known = append(known, value[0][0])
	}
	slices.Sort(known)
	slices.Sort(documented)
	if !slices.Equal(known, documented) {
		t.Errorf("the checker has the methods %v, and the manual %v", known, documented)
	}
}
