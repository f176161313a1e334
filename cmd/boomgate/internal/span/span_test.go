package span

import (
	"strings"
	"testing"
)

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"3":                "3",
		"1, 2 ,8":          "1 2 8",
		"0.1:0.3:0.1":      "0.1 0.2 0.3",
		".1:1:.4,1":        "0.1 0.5 0.9 1",
		"0:2":              "0 1 2",
		"08..010":          "8 9 10",
		"10..30:10":        "10 20 30",
		"16:100:x2":        "16 32 64",
		"5:5":              "5",
		"5:1":              "ends before it starts",
		"0.1:0.05:0.9":     "ends before it starts",
		"0.1:0.2:0.9":      "passes its end",
		"1:5:0":            "never rises",
		"0:8:x2":           "never rises",
		"1:1e9":            "is not of the form",
		"1:2:3:4":          "is not of the form",
		"1:":               "is not of the form",
		"1:99999999999999": "more than the limit",
		"1,,2":             "empty item",
	} {
		numbers, err := Numbers(text, "1")
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && strings.Join(numbers, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", text, numbers, err, want)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	f.Add("0.1:1:0.1,2..64:x2")
	f.Fuzz(func(t *testing.T, text string) {
		if numbers, err := Numbers(text, "1"); err == nil && len(numbers) == 0 {
			t.Errorf("%q gives no numbers and no error", text)
		}
	})
}
