package history

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// objects is one `git cat-file` that serves every old version of a file.
type objects struct {
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

func (r *Repository) openObjects(ctx context.Context) (*objects, error) {
	process := r.command(ctx, "cat-file", "--batch")
	questions, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &objects{process, questions, bufio.NewReader(answers)}, process.Start()
}

func (o *objects) close() error { return errors.Join(o.questions.Close(), o.process.Wait()) }

// Blob returns a version of a file.
func (l *Log) Blob(id string) ([]byte, error) {
	// Depending on its release, git answers "missing" or exits when it may not fetch a blob.
	if _, err := fmt.Fprintln(l.objects.questions, id); err != nil {
		return nil, errPartial
	}
	header, _ := l.objects.answers.ReadString('\n')
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, errPartial
	}
	size, err := strconv.Atoi(fields[2])
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	content := make([]byte, size+1)
	_, err = io.ReadFull(l.objects.answers, content)
	return content[:size], err
}
