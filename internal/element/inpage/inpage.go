// Package inpage holds the script that describes elements from inside a page. Its sources are also
// imported by the recorder's script, so that all who name an element name it alike.
package inpage

import _ "embed"

//go:generate go tool esbuild src/main.ts --bundle --preserve-symlinks --format=iife --global-name=api --target=chrome120 --log-level=warning --outfile=element.bundle.js

//go:embed element.bundle.js
var bundle string

// API returns a JavaScript expression. It leaves nothing behind in the page, and its value has:
//
//	targetOf(element)  the element.Target of an element, without Frames
//	candidates()       the shown elements that a step could be aimed at, in the order of the document
//	fingerprints(list) the element.Fingerprint of each of these elements
//	ownLocators(element) the ways to name it by what it has itself, each {locator, cost}; none is checked to be unique
//	find(locator)      the elements that an element.Locator matches; CSS must be plain
func API() string {
	return "(() => {\n" + bundle + "return api;\n})()"
}
