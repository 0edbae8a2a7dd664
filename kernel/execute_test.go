package kernel

import (
	"slices"
	"strings"
	"testing"
)

func TestOutputsKeepTheirOrder(t *testing.T) {
	c := newClient(t)
	code := "print a\nwarn b\nshow c\nprint d\nupdate e\nreturn f"
	reply, published := c.ask("execute_request", object{"code": code})
	c.expectAll(published,
		`execute_input {"code":`+string(marshal(code))+`,"execution_count":1}`,
		`stream {"name":"stdout","text":"a"}`,
		`stream {"name":"stderr","text":"b"}`,
		`display_data {"data":{"text/plain":"c"},"metadata":{},"transient":{"display_id":"d"}}`,
		`stream {"name":"stdout","text":"d"}`,
		`update_display_data {"data":{"text/plain":"e"},"metadata":{},"transient":{"display_id":"d"}}`,
		`execute_result {"data":{"text/plain":"f"},"execution_count":1,"metadata":{}}`)
	c.expect(reply, `execute_reply {"execution_count":1,"payload":[],"status":"ok","user_expressions":{}}`)
}

func TestEachMIMETypeHasItsEncoding(t *testing.T) {
	c := newClient(t)
	c.expectAll(c.run("picture"),
		`execute_result {"data":{"application/json":{"a":1},"image/png":"iVA="},"execution_count":1,"metadata":{"image/png":{"width":3}}}`)
}

func TestCharactersSplitOverWritesArriveWhole(t *testing.T) {
	c := newClient(t)
	if got := streamed(c.run("bytes aν€😀z")); got != "aν€😀z" {
		t.Errorf("got %q", got)
	}
	if got := streamed(c.run("cut aν")); got != "a\uFFFD" {
		t.Errorf("an unfinished last character gave %q", got)
	}
}

func TestLinesAreCoalesced(t *testing.T) {
	outputs := newClient(t).run("lines 100000")
	if lines := strings.Count(streamed(outputs), "\n"); lines != 100000 || len(outputs) > 1000 {
		t.Errorf("got %d lines in %d messages", lines, len(outputs))
	}
}

func TestTextAppearsWhileACellRuns(t *testing.T) {
	c := newClient(t)
	c.send(c.shell, "execute_request", object{"code": "print early\nwait"})
	c.receive(c.iopub)
	c.receive(c.iopub)
	c.expect(c.receive(c.iopub), `stream {"name":"stdout","text":"early"}`)
}

func TestFailures(t *testing.T) {
	c := newClient(t)
	reply, published := c.ask("execute_request", object{"code": "fail no"})
	c.expect(published[1], `error {"ename":"Error","evalue":"no","traceback":["no"]}`)
	c.expect(reply, `execute_reply {"ename":"Error","evalue":"no","execution_count":1,"status":"error","traceback":["no"]}`)

	if got := c.run("panic oops")[0].field("ename"); got != `"InternalError"` {
		t.Errorf("a panic gave %s", got)
	}
	reply, _ = c.ask("execute_request", object{"code": 7})
	if reply.field("ename") != `"BadRequest"` || reply.field("execution_count") != "2" {
		t.Errorf("a malformed request gave %v", reply)
	}
	c.expectAll(c.run("print alive"), `stream {"name":"stdout","text":"alive"}`)
}

func TestSilentAndUnstoredCells(t *testing.T) {
	c := newClient(t)
	reply, published := c.ask("execute_request", object{
		"code": "print a\nreturn b", "silent": true,
		"user_expressions": object{"good": "print x\nreturn 1", "bad": "fail no"},
	})
	c.expectAll(published)
	c.expect(reply, `execute_reply {"execution_count":0,"payload":[],"status":"ok","user_expressions":{`+
		`"bad":{"ename":"Error","evalue":"no","status":"error","traceback":["no"]},`+
		`"good":{"data":{"text/plain":"1"},"metadata":{},"status":"ok"}}}`)

	_, published = c.ask("execute_request", object{"code": "return b", "store_history": false})
	c.expect(published[1], `execute_result {"data":{"text/plain":"b"},"execution_count":0,"metadata":{}}`)
}

func TestInterruptAndStopOnError(t *testing.T) {
	for stop, want := range map[bool][]string{
		true:  {`"error"`, `"aborted"`, `"ok"`, `"aborted"`},
		false: {`"error"`, `"ok"`, `"ok"`, `"ok"`},
	} {
		k, _ := start(t)
		c := connect(t, k)
		c.send(c.shell, "execute_request", object{"code": "wait", "stop_on_error": stop})
		c.expect(c.receive(c.iopub), `status {"execution_state":"busy"}`)
		c.send(c.shell, "execute_request", object{"code": "print a"})
		c.send(c.shell, "kernel_info_request", object{})
		c.send(c.shell, "execute_request", object{"code": "print b"})
		for len(k.shell.requests) < 3 {
			c.send(c.control, "kernel_info_request", object{}) // control answers meanwhile
			c.receive(c.control)
		}
		c.send(c.control, "interrupt_request", object{})
		c.expect(c.receive(c.control), `interrupt_reply {"status":"ok"}`)
		var got []string
		for range want {
			got = append(got, c.receive(c.shell).field("status"))
		}
		if !slices.Equal(got, want) {
			t.Errorf("stop_on_error=%v: got %v, want %v", stop, got, want)
		}
		c.expectAll(c.run("print next"), `stream {"name":"stdout","text":"next"}`)
	}
}

func TestInputAsksTheClientThatRanTheCell(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	c := connect(t, k)
	connect(t, k)
	ask := func() string {
		id := c.send(c.shell, "execute_request", object{"code": "ask name?", "allow_stdin": true})
		c.expect(c.receive(c.stdin), `input_request {"password":true,"prompt":"name?"}`)
		return id
	}
	id := ask()
	c.send(c.stdin, "input_reply", object{"value": "Ada"})
	c.expect(c.published(id)[1], `stream {"name":"stdout","text":"Ada"}`)
	c.receive(c.shell)

	ask()
	c.send(c.stdin, "input_reply", object{"value": endOfInput})
	if got := c.receive(c.shell).field("evalue"); got != `"EOF"` {
		t.Errorf("Ctrl-D gave %s", got)
	}
	ask()
	c.send(c.control, "interrupt_request", object{})
	if got := c.receive(c.shell).field("evalue"); got != `"context canceled"` {
		t.Errorf("an interrupt gave %s", got)
	}
	if got := c.run("ask name?")[0].field("evalue"); got != `"EOF"` {
		t.Errorf("without allow_stdin got %s", got)
	}
}

func TestAPagedResultGoesInTheReply(t *testing.T) {
	reply, published := newClient(t).ask("execute_request", object{"code": "page help"})
	if got := reply.field("payload"); got != `[{"data":{"text/plain":"help"},"source":"page","start":0}]` || len(published) != 1 {
		t.Errorf("got %s and %v", got, published)
	}
}
