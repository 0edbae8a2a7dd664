package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// toy is a language with one command on each line.
type toy struct{}

func (toy) Info() Info { return Info{Implementation: "toy", Language: "commands"} }

func (toy) Execute(ctx context.Context, cell Cell, out Output) (*Display, error) {
	text := func(s string) Display { return Display{Data: map[string][]byte{"text/plain": []byte(s)}, ID: "d"} }
	for line := range strings.SplitSeq(cell.Code, "\n") {
		command, arg, _ := strings.Cut(line, " ")
		switch command {
		case "print":
			out.Write(Stdout, arg)
		case "warn":
			out.Write(Stderr, arg)
		case "bytes":
			for i := range len(arg) {
				out.Write(Stdout, arg[i:i+1])
				out.Clear(true)
			}
		case "cut":
			out.Write(Stdout, arg[:len(arg)-1])
		case "lines":
			n, _ := strconv.Atoi(arg)
			for i := range n {
				out.Write(Stdout, strconv.Itoa(i)+"\n")
			}
		case "megabytes":
			n, _ := strconv.Atoi(arg)
			for range n {
				out.Write(Stdout, strings.Repeat("x", 1<<20))
			}
		case "show":
			out.Display(text(arg))
		case "update":
			out.Update(text(arg))
		case "ask":
			answer, err := out.Input(ctx, arg, true)
			if err != nil {
				return nil, err
			}
			out.Write(Stdout, answer)
		case "comm":
			if out, ok := out.(CommOutput); ok {
				openCounter(out, arg)
			}
		case "wait":
			<-ctx.Done()
			return nil, &Error{Name: "Interrupted", Value: "interrupted"}
		case "fail":
			return nil, errors.New(arg)
		case "panic":
			panic(arg)
		case "picture":
			return &Display{
				Data:     map[string][]byte{"image/png": {0x89, 'P'}, "application/json": []byte(`{"a":1}`)},
				Metadata: map[string]json.RawMessage{"image/png": json.RawMessage(`{"width":3}`)},
			}, nil
		case "return", "page":
			return &Display{Data: text(arg).Data, Page: command == "page"}, nil
		}
	}
	return nil, nil
}

// openCounter opens a comm that reports, on settling, what it has received. It
// panics on "panic", and settles until interrupted after "wait".
func openCounter(out CommOutput, target string) {
	var c Comm
	var received []string
	c = out.OpenComm(target, CommMessage{Metadata: object{"version": "1"}, Buffers: [][]byte{{0, 1}}}, CommHandler{
		Receive: func(data json.RawMessage) {
			if received = append(received, strings.Trim(string(data), `"`)); string(data) == `"panic"` {
				panic("in a handler")
			}
		},
		Settle: func(ctx context.Context) {
			if slices.Contains(received, "wait") {
				<-ctx.Done()
			}
			c.Send(CommMessage{Data: object{"received": received}})
			received = nil
		},
	})
}

// Complete offers the word before the cursor in capitals.
func (toy) Complete(code string, cursor int) Completions {
	start := strings.LastIndex(code[:cursor], " ") + 1
	return Completions{Start: start, End: cursor, Matches: []Match{{Text: strings.ToUpper(code[start:cursor])}}}
}

func (toy) Inspect(code string, cursor int) *Display {
	if cursor == len(code) {
		return nil
	}
	return &Display{Data: map[string][]byte{"text/plain": []byte(code[cursor:])}}
}

func (toy) IsComplete(code string) (Completeness, string) {
	if strings.HasSuffix(code, `\`) {
		return Incomplete, "\t"
	}
	return Complete, ""
}
