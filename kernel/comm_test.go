package kernel

import (
	"strings"
	"testing"
	"time"
)

// runAs runs a cell as JupyterLab does, and returns what it published.
func (c *client) runAs(metadata object, code string) []*message {
	c.t.Helper()
	frames, id := c.codec.encodeWithMetadata(nil, "execute_request", nil, metadata, object{"code": code})
	c.sendFrames(c.shell, frames...)
	c.receive(c.shell)
	return c.published(id)[1:]
}

func commID(m *message) string { return strings.Trim(m.field("comm_id"), `"`) }

func closing(id string) string { return `comm_close {"comm_id":"` + id + `","data":{}}` }

func settled(id, received string) string {
	return `comm_msg {"comm_id":"` + id + `","data":{"received":[` + received + `]}}`
}

func (c *client) tell(id, data string) string {
	return c.send(c.shell, "comm_msg", object{"comm_id": id, "data": data})
}

func TestACommIsListedUntilTheFrontEndClosesIt(t *testing.T) {
	c := newClient(t)
	opened := c.run("comm counter")[0]
	id := commID(opened)
	c.expect(opened, `comm_open {"comm_id":"`+id+`","data":{},"target_name":"counter"}`)
	if string(opened.metadata) != `{"version":"1"}` {
		t.Errorf("the metadata are %s", opened.metadata)
	}
	listed := func(target string) string {
		reply, _ := c.ask("comm_info_request", object{"target_name": target})
		return reply.field("comms")
	}
	if want := `{"` + id + `":{"target_name":"counter"}}`; listed("") != want || listed("counter") != want || listed("other") != "{}" {
		t.Errorf("listed %s, and for another target %s", listed(""), listed("other"))
	}
	c.expectAll(c.published(c.tell(id, "a")), settled(id, `"a"`))
	c.expectAll(c.published(c.tell(id, "panic")), settled(id, `"panic"`))
	c.expectAll(c.published(c.send(c.shell, "comm_close", object{"comm_id": id})))
	c.expectAll(c.published(c.tell(id, "b")))
	if listed("") != "{}" {
		t.Errorf("listed %s after the close", listed(""))
	}
}

func TestWaitingMessagesSettleOnceBeforeTheNextCell(t *testing.T) {
	t.Parallel()
	k, _ := start(t)
	c := connect(t, k)
	id := commID(c.run("comm counter")[0])
	c.send(c.shell, "execute_request", object{"code": "wait"})
	c.receive(c.iopub)
	for _, data := range []string{"a", "b", "c"} {
		c.tell(id, data)
	}
	next := c.send(c.shell, "execute_request", object{"code": ""})
	poll(time.Now().Add(time.Minute), func() bool { return len(k.shell.requests) == 4 })
	k.interrupt()
	c.expectAll(c.published(next), settled(id, `"a","b","c"`))
}

func TestSettlingCanBeInterrupted(t *testing.T) {
	c := newClient(t)
	id := commID(c.run("comm counter")[0])
	c.tell(id, "wait")
	c.expect(c.receive(c.iopub), `status {"execution_state":"busy"}`)
	c.send(c.control, "interrupt_request", object{})
	for msg := c.receive(c.iopub); msg.kind != "comm_msg"; {
		msg = c.receive(c.iopub)
	}
}

func TestACommEndsWithItsCellsOutput(t *testing.T) {
	c := newClient(t)
	first := commID(c.runAs(object{"cellId": "A"}, "comm counter")[0])
	second := c.runAs(object{"cellId": "B"}, "comm counter")
	if len(second) != 1 {
		t.Errorf("another cell with the same code caused %v", second)
	}
	c.expect(c.runAs(object{"cellId": "A"}, "")[0], closing(first))
	c.expect(c.runAs(object{"cellId": "C", "deletedCells": []string{"B"}}, "")[0], closing(commID(second[0])))

	unnamed := commID(c.run("comm counter")[0])
	again := c.run("comm counter")
	c.expect(again[0], closing(unnamed))
	c.send(c.control, "shutdown_request", object{})
	c.expect(c.receive(c.iopub), `status {"execution_state":"busy"}`)
	c.expect(c.receive(c.iopub), closing(commID(again[1])))
}

func TestASilentCellOpensNoComm(t *testing.T) {
	c := newClient(t)
	_, published := c.ask("execute_request", object{"code": "comm counter", "silent": true})
	c.expectAll(published)
}
