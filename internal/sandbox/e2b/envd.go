package e2b

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"hearth/chat"
)

type object = map[string]any

const (
	envdPort     = "49983"
	largestReply = 4 << 20
)

func (p *pool) send(ctx context.Context, method, address string, header http.Header, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	reply, err := p.client.Do(request)
	if err != nil {
		return nil, errors.Join(ctx.Err(), chat.Problemf(chat.ErrUnavailable, "E2B cannot be reached."))
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		reply.Body.Close()
		return nil, chat.Problemf(chat.ErrUnavailable, "E2B answered %d (%s). Check sandbox.e2b_key, sandbox.e2b_templates and what your plan allows.",
			reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return reply.Body, nil
}

func (p *pool) call(ctx context.Context, method, address string, header http.Header, request object) (_ []byte, err error) {
	var body []byte
	if request != nil {
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(request); err != nil {
			return nil, err
		}
	}
	reply, err := p.send(ctx, method, address, header, body)
	if err != nil {
		return nil, err
	}
	defer reply.Close()
	return io.ReadAll(io.LimitReader(reply, largestReply))
}

// envd returns the address and headers for a method of the machine's daemon, which speaks the Connect protocol.
func (m *machine) envd(method string) (string, http.Header) {
	return "https://" + envdPort + "-" + m.ID + "." + m.Domain + "/process.Process/" + method, http.Header{
		"X-Access-Token": {m.Token}, "E2b-Sandbox-Id": {m.ID}, "E2b-Sandbox-Port": {envdPort},
		"Connect-Protocol-Version": {"1"}, "Keepalive-Ping-Interval": {"50"},
	}
}

// run is a process on a machine. Writing to it is its input.
type run struct {
	ctx     context.Context
	machine *machine
	events  io.ReadCloser
	pid     int
}

type event struct {
	Start *struct{ Pid int }
	Data  struct{ Stdout, Stderr []byte }
	End   *struct{ ExitCode int }
}

func (m *machine) start(ctx context.Context, dir string, stdin bool, args ...string) (*run, error) {
	message, err := json.Marshal(object{"process": object{"cmd": args[0], "args": args[1:], "cwd": dir}, "stdin": stdin})
	if err != nil {
		return nil, err
	}
	address, header := m.envd("Start")
	header.Set("Content-Type", "application/connect+json")
	r := &run{ctx: ctx, machine: m}
	envelope := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	if r.events, err = m.pool.send(ctx, http.MethodPost, address, header, envelope); err != nil {
		return nil, err
	}
	first, err := r.next()
	if err != nil || first.Start == nil || first.Start.Pid < 2 {
		r.events.Close()
		return nil, chat.Problemf(chat.ErrUnavailable, "E2B did not start the command.")
	}
	r.pid = first.Start.Pid
	return r, nil
}

func (r *run) next() (event, error) {
	var head [5]byte
	var message struct{ Event event }
	_, err := io.ReadFull(r.events, head[:])
	// Any flag here marks the stream's last message, which comes before the process has ended only after an error.
	if size := binary.BigEndian.Uint32(head[1:]); err == nil && head[0] == 0 && size <= largestReply {
		body := make([]byte, size)
		if _, err = io.ReadFull(r.events, body); err == nil && json.Unmarshal(body, &message) == nil {
			return message.Event, nil
		}
	}
	return event{}, chat.Problemf(chat.ErrUnavailable, "The connection to E2B broke.")
}

func (r *run) wait(stdout, stderr io.Writer) (int, error) {
	defer r.events.Close()
	for {
		e, err := r.next()
		if len(e.Data.Stdout) > 0 {
			_, err = stdout.Write(e.Data.Stdout)
		} else if len(e.Data.Stderr) > 0 {
			_, err = stderr.Write(e.Data.Stderr)
		}
		switch {
		case err != nil:
			return 0, err
		case e.End != nil && e.End.ExitCode < 0: // a signal
			return 137, nil
		case e.End != nil:
			return e.End.ExitCode, nil
		}
	}
}

func (r *run) tell(method string, request object) error {
	request["process"] = object{"pid": r.pid}
	address, header := r.machine.envd(method)
	_, err := r.machine.pool.call(r.ctx, http.MethodPost, address, header, request)
	return err
}

func (r *run) Write(data []byte) (int, error) {
	return len(data), r.tell("SendInput", object{"input": object{"stdin": data}})
}

func (r *run) Close() error { return r.tell("CloseStdin", object{}) }

// shell runs a script of Hearth's own in the work folder. input may be nil.
func (m *machine) shell(ctx context.Context, script string, input func(io.Writer) error, output io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, err := m.start(ctx, work, input != nil, "sh", "-c", script)
	if err != nil {
		return err
	}
	fed := make(chan error, 1)
	go func() {
		defer close(fed)
		if input == nil {
			return
		}
		if err := input(r); err != nil {
			fed <- err
			cancel()
		}
		_ = r.Close() // it may have ended already
	}()
	code, err := r.wait(output, io.Discard)
	if cancel(); err == nil && code != 0 {
		err = fmt.Errorf("a command of Hearth's own failed at E2B with code %d", code)
	}
	if feeding := <-fed; err != nil {
		return errors.Join(err, feeding)
	}
	return nil
}
