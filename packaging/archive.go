package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"
)

const plain, executable fs.FileMode = 0o644, 0o755

// Every member has this time, so that the same program gives the same checksums.
var memberTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// A member is one file of an archive.
type member struct {
	path string
	mode fs.FileMode
	data []byte
}

func under(folder string, members ...member) []member {
	for i := range members {
		members[i].path = folder + "/" + members[i].path
	}
	return members
}

// archive is the package for those who use neither pip nor npm.
func (r *release) archive(b build) error {
	stem := fmt.Sprintf("%s_%s_%s_%s", name, r.version.semver, b.goos, b.goarch)
	members := under(stem,
		member{b.executable(), executable, b.program}, member{"README.md", plain, r.readme},
		member{"LICENSE", plain, r.licence}, member{noticesFile, plain, b.notices})
	if b.goos == "windows" {
		return r.saveZip(stem+".zip", members)
	}
	return r.saveTar(stem+".tar.gz", members)
}

func (r *release) saveTar(file string, members []member) error {
	var out bytes.Buffer
	compressed, err := gzip.NewWriterLevel(&out, r.level)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.path, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: memberTime}); err != nil {
			return err
		}
		if _, err := archive.Write(m.data); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), compressed.Close()); err != nil {
		return err
	}
	return r.save(file, out.Bytes())
}

func (r *release) saveZip(file string, members []member) error {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, r.level) })
	for _, m := range members {
		header := &zip.FileHeader{Name: m.path, Method: zip.Deflate, Modified: memberTime}
		header.SetMode(m.mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(m.data); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return r.save(file, out.Bytes())
}
