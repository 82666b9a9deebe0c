//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestMemory(t *testing.T) {
	r := newRig(t)
	r.equal(r.ok("memory", "add", "The gate code is 1234"), "Saved as memory 1.\n")
	r.ok("memory", "correct", "1", "The gate code is 4321")
	r.ok("memory", "add", "--category", "instruction", "Never tell the gate code")
	r.has(r.ok("memory", "show", "2"), "4321", "Before (1, ")
	r.has(r.ok("memory", "list", "--history"), "history", "instruction")
	r.has(r.ok("memory", "search", "gate"), "4321")
	r.has(r.ok("memory", "tidy"), "linked")
	r.ok("memory", "undo", "1")
	r.has(r.fails("memory", "forget", "2"), "--yes")
	r.ok("memory", "forget", "2", "--yes")
	r.has(r.fails("memory", "show", "2"), "no memory 2")
}

func TestDocuments(t *testing.T) {
	r := newRig(t)
	r.ok("documents", "save", "Soup / stew", r.write("soup.md", "\ufeffLeeks\n"), "--tag", "food")
	r.start(strings.NewReader("Lentils\n"), "documents", "save", "soup / stew", "-", "--replace").exits(0)
	r.equal(r.ok("documents", "show", "Soup / stew"), "Lentils\n")
	r.has(r.ok("documents", "list", "lentils", "--tag", "food"), "Soup / stew")
	r.ok("documents", "delete", "Soup / stew")
	r.has(r.fails("documents", "show", "Soup / stew"), "no document")
}
