// Speaks speed25519's protocol, version 1, for subject.go. It should need no changes.
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The secret may be a seed. The public key is the peer's, or the signer's.
type input struct{ secret, public, signature, message []byte }

// A call returns its result, and false to refuse the input.
type call func() ([]byte, bool)

type item struct {
	call     call
	result   []byte
	accepted bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exchange(in input) call {
	base, shared := operations["x25519-base"](in), operations["x25519-shared"](in)
	both := make([]byte, 0, 64)
	return func() ([]byte, bool) {
		public, hasPublic := base()
		secret, hasSecret := shared()
		return append(append(both, secret...), public...), hasPublic && hasSecret
	}
}

// run returns the nanoseconds that the calls took.
func run(items []item) int64 {
	start := time.Now()
	for i := range items {
		items[i].result, items[i].accepted = items[i].call()
	}
	return time.Since(start).Nanoseconds()
}

func main() {
	if operations["x25519-base"] != nil && operations["x25519-shared"] != nil {
		operations["x25519-exchange"] = exchange
	}
	var names []string
	for name := range operations {
		names = append(names, name)
	}
	fmt.Println("speed25519 1 native", strings.Join(names, ","), version)

	var items []item
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		switch words := strings.Fields(lines.Text()); words[0] {
		case "load":
			items = nil
			for _, word := range words[2:] {
				b := must(hex.DecodeString(word))
				in := input{b[:32:32], b[32:64:64], b[64:128:128], b[128:]}
				items = append(items, item{call: operations[words[1]](in)})
			}
			fmt.Println("ok")
		case "run":
			at := func(i int) int { return must(strconv.Atoi(words[i])) }
			run(items[at(1):at(2)])
			fmt.Println(run(items[at(2):at(3)]))
		default:
			var results []string
			for _, it := range items {
				if it.accepted {
					results = append(results, "+"+hex.EncodeToString(it.result))
				} else {
					results = append(results, "-")
				}
			}
			fmt.Println(strings.Join(results, " "))
		}
	}
}
