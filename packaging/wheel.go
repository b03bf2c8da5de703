package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

const wheelMetadata = `Metadata-Version: 2.4
Name: %s
Version: %s
Summary: %s
License-Expression: MIT
License-File: LICENSE
License-File: %s
Description-Content-Type: text/markdown

%s`

// wheel holds the program as a script, which installers put on PATH as it is: no Python starts before it.
func (r *release) wheel(b build) error {
	stem := name + "-" + r.version.pep440
	info := stem + ".dist-info"
	description := "Wheel-Version: 1.0\nGenerator: testwright-packaging\nRoot-Is-Purelib: false\n"
	for _, tag := range b.wheelTags {
		description += "Tag: py3-none-" + tag + "\n"
	}
	members := append(under(stem+".data/scripts", member{b.executable(), executable, b.program}), under(info,
		member{"METADATA", plain, fmt.Appendf(nil, wheelMetadata, name, r.version.pep440, summary, noticesFile, r.readme)},
		member{"WHEEL", plain, []byte(description)},
		member{"licenses/LICENSE", plain, r.licence},
		member{"licenses/" + noticesFile, plain, b.notices})...)
	var record []byte
	for _, m := range members {
		sum := sha256.Sum256(m.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", m.path, base64.RawURLEncoding.EncodeToString(sum[:]), len(m.data))
	}
	members = append(members, member{info + "/RECORD", plain, fmt.Appendf(record, "%s/RECORD,,\n", info)})
	return r.saveZip(stem+"-py3-none-"+strings.Join(b.wheelTags, ".")+".whl", members)
}
