package script

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// worker is the process in which a script runs, as its parent sees it.
type worker struct {
	process *exec.Cmd
	jobs    *gob.Encoder
	output  *bufio.Reader
	replies *gob.Decoder // nil until the greeting has come
	crash   firstBytes
}

func startWorker(ctx context.Context) (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.CommandContext(ctx, program, workerArgument)}
	w.process.Stderr = &w.crash
	input, err := w.process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := w.process.StdoutPipe()
	if err != nil {
		return nil, err
	}

	w.jobs = gob.NewEncoder(input)
	w.output = bufio.NewReader(output)
	return w, w.process.Start()
}

// stop ends the process. It may be called more than once.
func (w *worker) stop() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}

// ask sends a job and awaits its reply. It passes on what the script prints meanwhile,
// and fails only if the worker has died.
func (w *worker) ask(ctx context.Context, job any) (*reply, error) {
	stopWatching := context.AfterFunc(ctx, func() { _ = w.process.Process.Kill() })
	defer stopWatching()

	if err := w.awaitGreeting(); err != nil {
		return nil, w.causeOfDeath(ctx)
	}
	if err := w.jobs.Encode(job); err != nil {
		return nil, w.causeOfDeath(ctx)
	}
	for {
		answer := new(reply)
		if err := w.replies.Decode(answer); err != nil {
			return nil, w.causeOfDeath(ctx)
		}
		if answer.Printed == nil {
			return answer, nil
		}
		fmt.Fprintln(os.Stderr, *answer.Printed)
	}
}

func (w *worker) awaitGreeting() error {
	for w.replies == nil {
		line, err := w.output.ReadString('\n')
		if err != nil {
			return err
		}
		if strings.HasSuffix(line, greeting) {
			w.replies = gob.NewDecoder(w.output)
		}
	}
	return nil
}

// signalDelay is how long the program may take to see a Ctrl-C that has ended its worker.
const signalDelay = 200 * time.Millisecond

func (w *worker) causeOfDeath(ctx context.Context) error {
	w.stop()
	said := string(w.crash)
	switch {
	case strings.Contains(said, "stack overflow") || strings.Contains(said, "stack exceeds"):
		return errors.New("its values or calls are nested too deeply, or without end")
	case strings.Contains(said, "out of memory") || strings.Contains(said, "cannot allocate memory"):
		return errors.New("it has taken more memory than there is")
	}
	select {
	case <-ctx.Done():
	case <-time.After(signalDelay):
	}
	return fmt.Errorf("the script's process has ended early (%v): %.200q", w.process.ProcessState, said)
}

// firstBytes keeps the start of a worker's standard error, where Go says why a program has crashed.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const kept = 4 << 10
	*b = append(*b, p[:min(len(p), kept-len(*b))]...)
	return len(p), nil
}
