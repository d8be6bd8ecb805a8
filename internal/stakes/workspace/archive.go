package workspace

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/sys/pathname"
)

// unpackedOver returns the work in dir that an archive's files would replace.
// If they cannot be listed, it returns each small file there that git does not have.
func (w *Workspace) unpackedOver(dir string, archive effect.Archive) (lost []effect.Loss, err error) {
	names, listed := w.members(archive.Path)
	if !listed {
		lost, err = w.unsaved(dir, true)
		return slices.DeleteFunc(lost, func(loss effect.Loss) bool { return !w.isSmallFile(loss.Path) }), err
	}
	for _, name := range names {
		parts := strings.SplitN(name, "/", archive.Strip+1)
		p := pathname.Clean(dir + "/" + parts[len(parts)-1])
		if len(parts) <= archive.Strip || w.lstat(p) == nil || w.lstat(p).IsDir() {
			continue
		}
		found, err := w.unsaved(w.resolveParent(p), false)
		if err != nil {
			return nil, err
		}
		lost = append(lost, found...)
	}
	return lost, nil
}

// These bound the reading of an archive.
const (
	maxUnpacked = 32 << 20
	maxMembers  = 20_000
)

// members lists a zip file, or a tar file that is plain or compressed with gzip.
func (w *Workspace) members(p string) (names []string, listed bool) {
	p = w.Resolve(p)
	if info := w.lstat(p); info == nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.Open(p)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	size := w.lstat(p).Size()
	if unzipped, err := gzip.NewReader(io.NewSectionReader(file, 0, size)); err == nil {
		return tarMembers(io.LimitReader(unzipped, maxUnpacked))
	}
	if names, listed = tarMembers(file); listed {
		return names, true
	}
	zipped, err := zip.NewReader(file, size)
	if err != nil || len(zipped.File) > maxMembers {
		return nil, false
	}
	for _, member := range zipped.File {
		names = append(names, member.Name)
	}
	return names, true
}

func tarMembers(stream io.Reader) (names []string, listed bool) {
	reader := tar.NewReader(stream)
	for len(names) < maxMembers {
		header, err := reader.Next()
		if limited, ok := stream.(*io.LimitedReader); ok && limited.N == 0 {
			break
		}
		if errors.Is(err, io.EOF) {
			return names, true
		}
		if err != nil {
			break
		}
		names = append(names, header.Name)
	}
	return nil, false
}
