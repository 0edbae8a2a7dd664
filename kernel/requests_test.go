package kernel

import "testing"

func TestRequests(t *testing.T) {
	c := newClient(t)
	for _, code := range []string{"return 1", "print a*", "return 1"} {
		c.run(code)
	}
	for _, test := range []struct {
		kind    string
		content object
		want    string
	}{
		{"complete", object{"code": "😀 νx!", "cursor_pos": 4},
			`{"cursor_end":4,"cursor_start":2,"matches":["ΝX"],"metadata":{"_jupyter_types_experimental":[{"end":4,"signature":"","start":2,"text":"ΝX","type":""}]},"status":"ok"}`},
		{"inspect", object{"code": "😀νx", "cursor_pos": 2}, `{"data":{"text/plain":"x"},"found":true,"metadata":{},"status":"ok"}`},
		{"inspect", object{"code": "x", "cursor_pos": 99}, `{"data":{},"found":false,"metadata":{},"status":"ok"}`},
		{"is_complete", object{"code": `a\`}, `{"indent":"\t","status":"incomplete"}`},
		{"is_complete", object{"code": "a"}, `{"status":"complete"}`},
		{"comm_info", object{}, `{"comms":{},"status":"ok"}`},
		{"history", object{"hist_access_type": "tail", "n": 2, "output": true},
			`{"history":[[1,2,["print a*",null]],[1,3,["return 1","1"]]],"status":"ok"}`},
		{"history", object{"hist_access_type": "range", "start": 2, "stop": 3}, `{"history":[[1,2,"print a*"]],"status":"ok"}`},
		{"history", object{"hist_access_type": "range", "session": -1}, `{"history":[],"status":"ok"}`},
		{"history", object{"hist_access_type": "search", "pattern": "r?t*"}, `{"history":[[1,1,"return 1"],[1,3,"return 1"]],"status":"ok"}`},
		{"history", object{"hist_access_type": "search", "pattern": "r*", "unique": true}, `{"history":[[1,3,"return 1"]],"status":"ok"}`},
		{"history", object{"hist_access_type": "search", "pattern": `(\`}, `{"history":[],"status":"ok"}`},
	} {
		reply, _ := c.ask(test.kind+"_request", test.content)
		c.expect(reply, test.kind+"_reply "+test.want)
	}
}

func TestUnknownMessagesGetOnlyStatuses(t *testing.T) {
	c := newClient(t)
	c.expectAll(c.published(c.send(c.shell, "future_request", object{})))
	c.expectAll(c.published(c.send(c.shell, "comm_open", object{"comm_id": "c"})), `comm_close {"comm_id":"c","data":{}}`)
	if reply, _ := c.ask("kernel_info_request", object{}); reply.field("implementation") != `"toy"` {
		t.Errorf("got %v", reply)
	}
}

func TestShutdownStopsACellAndSendsItsLastMessages(t *testing.T) {
	t.Parallel()
	k, stopped := start(t)
	c := connect(t, k)
	c.send(c.shell, "execute_request", object{"code": "wait"})
	c.receive(c.iopub)
	id := c.send(c.control, "shutdown_request", object{"restart": true})
	<-stopped
	const reply = `shutdown_reply {"restart":true,"status":"ok"}`
	c.expect(c.receive(c.control), reply)
	c.expectAll(c.published(id), reply)
}
