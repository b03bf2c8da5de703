package flow

import "strings"

// onePixel is a PNG. Browsers and image libraries go by content, so it serves for any kind of bitmap.
const onePixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x00\x00\x00\x00\x3a\x7e\x9b\x55" +
	"\x00\x00\x00\nIDATx\x9cc`\x00\x00\x00\x02\x00\x01\x48\xaf\xa4\x71\x00\x00\x00\x00IEND\xaeB`\x82"

// Content is what a file without a Path holds: something small that an application can read as its type.
func (f File) Content() []byte {
	switch {
	case f.MediaType == "image/svg+xml":
		return []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`)
	case strings.HasPrefix(f.MediaType, "image/"):
		return []byte(onePixel)
	case strings.HasSuffix(f.MediaType, "json"):
		return []byte("{}")
	}
	return []byte("test file")
}
