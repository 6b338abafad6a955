package cli

import (
	"strings"

	"docket/commands"
	"docket/transport/client"
)

var (
	keyFlag     = flag{name: "key", help: "an idempotency `KEY`: running the command again with it gives the first answer"}
	ifMatchFlag = flag{name: "if-match", kind: numberFlag, help: "refuse unless the thing is still at this `VERSION`"}
)

// A preparer gives a request its body, and any ids that are not simply the arguments.
type preparer func(*call, *client.Request) error

// body is the preparer of a JSON body that cannot fail to be made.
func body[B any](build func(*call) B) preparer {
	return func(c *call, r *client.Request) error {
		r.Body = build(c)
		return nil
	}
}

func noBody(*call, *client.Request) error { return nil }

// change declares a command that changes something and prints its id. Its route begins with a method.
func change(d command, route string, prepare preparer) command {
	return changePrinting(d, route, prepare, printing(func(a commands.Answer) any { return a.ID }))
}

// printing describes an answer by one of its fields.
func printing(field func(commands.Answer) any) func(*call, commands.Answer) error {
	return func(c *call, a commands.Answer) error {
		c.printLine(display(field(a)))
		return nil
	}
}

// changePrinting is change for the few answers in which a script wants something other than the id.
func changePrinting(d command, route string, prepare preparer, describe func(*call, commands.Answer) error) command {
	d.flags = append(d.flags, keyFlag, ifMatchFlag)
	method, path, _ := strings.Cut(route, " ")
	return d.does(func(c *call) error {
		r := c.request(path)
		r.Method, r.Key, r.IfMatch = method, c.text(keyFlag), c.text(ifMatchFlag)
		if err := prepare(c, &r); err != nil {
			return err
		}
		if _, isFile := r.Body.(client.File); r.Body != nil && !isFile {
			r.Query = nil
		}
		defer c.noteMovedOn()
		return present(c, r, describe)
	})
}
