package hardware

import (
	"bufio"
	"embed"
	"io"
	"strings"
	"sync"
	"text/template"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "*.tmpl"))
})

// sourceFile is a module or a header that a template is writing.
//
// The long parts of it come from methods that write straight to out and return "", so that no table is ever held
// as text.
type sourceFile struct {
	out        *bufio.Writer
	Name, NAME string // what identifiers and macros start with
}

func newSourceFile(w io.Writer, name string) sourceFile {
	return sourceFile{out: bufio.NewWriter(w), Name: name, NAME: strings.ToUpper(name)}
}

func (f sourceFile) execute(templateName string, data any) error {
	if err := templates().ExecuteTemplate(f.out, templateName, data); err != nil {
		return err
	}
	return f.out.Flush()
}

// eachRouter calls write for one router after another, and stops at the first error of the output.
func (f sourceFile) eachRouter(routers int, write func(router int)) (string, error) {
	for router := range routers {
		write(router)
		// A bufio.Writer keeps its first error, and gives it to every later Write.
		if _, err := f.out.Write(nil); err != nil {
			return "", err
		}
	}
	return "", nil
}
