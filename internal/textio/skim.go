package textio

// Skim lets a reader of very many plain rows take them in bulk. Before each
// line, skim is shown the text that lies ahead, and says how many bytes and how
// many whole lines of it it has dealt with; Next yields the others as usual.
// Call Skim before the first Next.
func (l *Lines) Skim(skim func(ahead []byte) (size, lines int)) {
	if l.scanner == nil {
		return
	}
	l.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		taken, lines := skim(data)
		l.number += lines
		size, line, err := l.split(data[taken:], atEOF)
		return taken + size, line, err
	})
}
