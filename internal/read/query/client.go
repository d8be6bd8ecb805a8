package query

import "strings"

// client reads a line that is meant for psql, sqlite3, mysql or sqlcmd itself.
// before is the statement that it ends, if any.
func (r *reader) client(line string, before statement) {
	if line == "" {
		return
	}
	end := 1 + span(line[1:], func(c byte) bool { return isWordByte(c) || c == '!' })
	if line[0] == '@' || line[0] == '!' && !strings.HasPrefix(line, "!!") {
		end = 1
	} else if strings.HasPrefix(line, `\!`) || strings.HasPrefix(line, `\.`) || strings.HasPrefix(line, "!!") {
		end = 2
	}
	command, rest := strings.ToLower(line[:end]), strings.TrimSpace(line[end:])
	file := strings.Trim(rest, `'";`)
	switch command {
	case `\!`, ".shell", ".system", "system", "!!", ":!!", "!", "host", "pager":
		r.Shell = append(r.Shell, rest)
	case `\i`, `\ir`, `\include`, `\include_relative`, `\.`, ".read", "source", ":r", "@":
		r.fileOrPipe(file, &r.Includes)
	case `\o`, `\out`, `\g`, `\gx`, `\w`, `\write`, ".output", ".once", "tee", ":out":
		r.fileOrPipe(file, &r.Writes)
	case ".backup", ".save", ".clone":
		r.fileOrPipe(strings.Trim(file[strings.LastIndexByte(file, ' ')+1:], `'"`), &r.Writes)
	case ".restore":
		r.add(risky("sql.restore", "replaces a database with an earlier state"))
	case ".import":
		r.add(notable("sql.write", "changes rows in a database"))
	case `\copy`:
		tokens, _ := tokenize(rest, r.dialect)
		r.copy(tokens, &r.Shell)
	case `\gexec`: // the query's results are run as statements
		r.Unsure = true
		r.strings(before)
	case "go":
		r.blocks = 0
	case ".open", ".load", `\password`:
		r.Unsure = true
	}
}

func (r *reader) fileOrPipe(target string, files *[]string) {
	if command, piped := strings.CutPrefix(target, "|"); piped {
		r.Shell = append(r.Shell, command)
	} else if target != "" && target != "stdout" && !strings.HasPrefix(target, "-") {
		*files = append(*files, target)
	}
}
