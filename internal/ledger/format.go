package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

const (
	version = 1
	// maxLine is past the longest record, even with every byte of it escaped.
	maxLine = 256 << 10
)

var errAltered = errors.New("it was altered, or written with another key")

// A newerError reports a format that a later Gate wrote.
type newerError uint64

func (e newerError) Error() string {
	return fmt.Sprintf("%s is in format %d, and this Gate knows only %d; upgrade Gate", Dir(), uint64(e), version)
}

// seal returns one line: the version, a label, and the content encrypted and bound to both.
func (l *ledger) seal(label string, content []byte) []byte {
	plain := []byte(strconv.Itoa(version) + " " + label + " ")
	return append(base64.RawStdEncoding.AppendEncode(plain, l.cipher.Seal(nil, nil, content, plain)), '\n')
}

// unseal is the inverse of seal. It returns the label even if the content is damaged.
func (l *ledger) unseal(line []byte) (label string, content []byte, err error) {
	first, last := bytes.IndexByte(line, ' '), bytes.LastIndexByte(line, ' ')
	if first == last {
		return "", nil, errAltered
	}
	label = string(line[first+1 : last])
	if v, _ := strconv.ParseUint(string(line[:first]), 10, 16); v > version {
		return label, nil, newerError(v)
	}
	// The decoder skips line breaks, which would let a line change and still open.
	encoded := bytes.TrimSuffix(line[last+1:], []byte("\n"))
	sealed, err := base64.RawStdEncoding.Strict().AppendDecode(nil, encoded)
	if err != nil || bytes.ContainsAny(encoded, "\r\n") {
		return label, nil, errAltered
	}
	if content, err = l.cipher.Open(nil, nil, sealed, line[:last+1]); err != nil {
		return label, nil, errAltered
	}
	return label, content, nil
}

// A link is a record's place in the chain.
type link struct {
	Seq  uint64
	Hash [sha256.Size]byte // of its whole line
}

// next returns the label of the record that follows.
func (k link) next() string {
	return strconv.FormatUint(k.Seq+1, 10) + " " + hex.EncodeToString(k.Hash[:])
}

func (k link) then(line []byte) link { return link{k.Seq + 1, sha256.Sum256(line)} }

// seqOf returns the sequence number in a record's label, or 0.
func seqOf(label string) uint64 {
	number, _, _ := strings.Cut(label, " ")
	seq, _ := strconv.ParseUint(number, 10, 63)
	return seq
}

// A head says where the ledger starts and ends. Without it, records taken from
// either end would leave a chain that is whole.
type head struct {
	last    link
	oldest  uint64 // the first record that rotation has kept
	segment uint64 // the first record of the file being written, which names it
	size    int64  // of that file
}

const (
	headName = "head"
	headSize = 4*8 + sha256.Size
)

func (l *ledger) writeHead(file *os.File, h head) error {
	content := make([]byte, 0, headSize)
	for _, number := range []uint64{h.last.Seq, h.oldest, h.segment, uint64(h.size)} {
		content = binary.BigEndian.AppendUint64(content, number)
	}
	// One short write in place: a kill cannot tear it, and a full disk cannot refuse it.
	_, err := file.WriteAt(l.seal(headName, append(content, h.last.Hash[:]...)), 0)
	return err
}

func (l *ledger) readHead(file *os.File) (head, error) {
	var buffer [512]byte
	n, _ := file.Read(buffer[:]) // a head that cannot be read does not unseal
	line, _, _ := bytes.Cut(buffer[:n], []byte("\n"))
	label, content, err := l.unseal(line)
	if err != nil {
		return head{}, err
	}
	if label != headName || len(content) != headSize {
		return head{}, errAltered
	}
	number := func(i int) uint64 { return binary.BigEndian.Uint64(content[8*i:]) }
	return head{link{number(0), [sha256.Size]byte(content[4*8:])}, number(1), number(2), int64(number(3))}, nil
}
