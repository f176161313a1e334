package script

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/boomgate/boomgate/internal/files/rules"
)

// A library has no say in main, so this is where a worker parts from the program that it is a copy of.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve(os.Stdin, os.Stdout)
	}
}

// server is a worker, from within.
type server struct {
	mutex   sync.Mutex // the watchdog replies too
	replies *gob.Encoder
	printed int
}

// serve does the jobs of its parent, and exits when that is gone.
func serve(input io.Reader, output io.Writer) {
	// The parent decides what an interrupt means.
	signal.Ignore(os.Interrupt, syscall.SIGHUP)
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(maxGrowth)

	_, _ = io.WriteString(output, greeting)
	s := &server{replies: gob.NewEncoder(output)}
	jobs := gob.NewDecoder(input)
	var first loadJob
	receive(jobs, &first)

	// The next job is awaited meanwhile, so that the end of the parent is seen at once.
	later := make(chan routeJob)
	go func() {
		for {
			var job routeJob
			receive(jobs, &job)
			later <- job
		}
	}()

	in, err := s.load(first)
	s.finish(in, nil, err)
	for job := range later {
		table, err := in.tabulate(job)
		s.finish(in, table, err)
	}
}

// receive exits once the parent has closed the pipe.
func receive(jobs *gob.Decoder, job any) {
	if jobs.Decode(job) != nil {
		os.Exit(0)
	}
}

func (s *server) load(job loadJob) (*interpreter, error) {
	f, err := job.Network.join()
	if err != nil {
		return nil, err
	}
	whole := f
	if job.Whole != nil {
		whole, err = job.Whole.join()
		if err != nil {
			return nil, err
		}
	}

	in := newInterpreter(job.Name, f, whole, s.print)
	in.watchdog.start(job.Times, s.fail)
	return in, in.load(job.Text)
}

// finish replies to a job. A loadJob has no table.
func (s *server) finish(in *interpreter, table *rules.Table, err error) {
	if err != nil {
		s.fail(err)
	}
	done := reply{Lanes: in.lanes, Circuits: in.circuitFiles, ReadsMessage: in.readsMessage}
	if table != nil {
		done.Routes = routesOf(table)
	}
	s.send(done)
}

// fail ends the worker, as a script is of no use after a fault.
func (s *server) fail(err error) {
	cause, ok := errors.AsType[*fault](err)
	if !ok {
		cause = &fault{Cause: err.Error()}
	}
	s.send(reply{Fault: cause})
	os.Exit(0)
}

func (s *server) send(r reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.replies.Encode(r) != nil {
		os.Exit(0)
	}
}

func (s *server) print(text string) {
	if s.printed > maxPrinted {
		return
	}
	s.printed += len(text) + 1
	if s.printed > maxPrinted {
		text = fmt.Sprintf("… the script has printed %d MiB, and no more is shown", maxPrinted>>20)
	}
	s.send(reply{Printed: &text})
}
