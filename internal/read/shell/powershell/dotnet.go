package powershell

import (
	"encoding/base64"
	"encoding/binary"
	"path"
	"strings"
	"unicode/utf16"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
	"agentgate/internal/sys/plaintext"
)

// typeName returns a .NET type's name in lower case, without System.
func typeName(name string) string {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "system.")
	if listed("file directory path fileinfo directoryinfo", name) { // after "using namespace System.IO"
		return "io." + name
	}
	return strings.TrimPrefix(name, "management.automation.")
}

// construct follows New-Object and ::new().
func (r *reader) construct(class string, args []*value) *value {
	switch first := nth(args, 0); {
	case class == "io.fileinfo" || class == "io.directoryinfo":
		return file(r.abs(r.path(first)))
	case class == "io.streamreader" && first.exact():
		return r.static("io.file", "readalltext", args)
	case class == "io.streamwriter" && first.exact():
		r.static("io.file", "writealltext", []*value{first, unknown("$(StreamWriter)")})
	case class == "net.sockets.tcpclient" && first != nil:
		r.as("Test-NetConnection", first.String())
	case strings.HasPrefix(class, "collections.") && (strings.Contains(class, "list") || strings.Contains(class, "hashset")):
		return list(nil)
	case strings.HasPrefix(class, "text.") && strings.HasSuffix(class, "encoding"):
		return r.staticProperty("text.encoding", strings.TrimSuffix(class[len("text."):], "encoding"))
	case strings.HasSuffix(class, "sqlcommand") && first != nil:
		r.as("Invoke-Sqlcmd", "-Query", first.String())
	case class == "string":
		return join(first.each(), "")
	}
	return &value{kind: objectKind, text: class, items: args}
}

func (r *reader) staticProperty(class, name string) *value {
	switch {
	case class == "text.encoding":
		return &value{kind: objectKind, text: class, items: []*value{text(name)}}
	case class == "environment" && name == "currentdirectory":
		return rough(r.dir)
	case class == "environment" && name == "newline":
		return text("\n")
	case class == "environment" && name == "systemdirectory":
		return rough(r.outer("WINDIR") + "/System32")
	case class == "microsoft.win32.registry":
		return &value{kind: objectKind, text: class}
	case class == "string" && name == "empty":
		return text("")
	case class == "io.path" && name == "directoryseparatorchar":
		return rough("/")
	case listed("environment+specialfolder environmentvariabletarget io.searchoption", class):
		return text(name)
	}
	return unknown("[" + class + "]::" + name)
}

// static follows [Class]::Method(args).
func (r *reader) static(class, name string, args []*value) *value {
	first, second := nth(args, 0), nth(args, 1)
	switch class + "." + name {
	case class + ".new":
		return r.construct(class, args)
	case "scriptblock.create":
		return r.compile(first.String())
	case "powershell.create":
		return &value{kind: objectKind, text: class}
	case "convert.frombase64string":
		if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(first.String()), "")); err == nil {
			return &value{kind: bytesKind, text: gap.Inert(string(decoded))}
		}
		return text(gap.Derive("base64", first.String(), gap.New(gap.Decoded, "base64")))
	case "convert.tobase64string":
		if first.is(bytesKind) && first.exact() {
			return text(base64.StdEncoding.EncodeToString([]byte(first.text)))
		}
	case "string.join":
		return r.joined(mapped(args[min(1, len(args)):], func(v *value) *value { return v }), first.String())
	case "string.concat":
		return join(mapped(args, func(v *value) *value { return v }), "")
	case "string.format":
		return r.format(first, args[min(1, len(args)):])
	case "string.isnullorempty", "string.isnullorwhitespace":
		return unknown("$(…)")
	case "guid.newguid":
		return rough(someGUID)
	case "console.write", "console.writeline":
		r.sys.Show(r.command(nil, "Write-Host"), printed(args))
		return nil
	case "diagnostics.process.start":
		return r.as("Start-Process", "-FilePath", r.path(first), "-ArgumentList", second.String())
	case "reflection.assembly.load":
		r.load(args)
	}
	var v *value
	switch class {
	case "io.file", "io.directory", "microsoft.visualbasic.fileio.filesystem":
		v = r.fileCall(name, r.path(first), args)
	case "microsoft.win32.registry":
		if v = r.staticProperty(class, name); strings.HasPrefix(name, "set") || strings.HasPrefix(name, "delete") {
			r.as("Set-ItemProperty", "-Path", "Registry::"+first.String())
		}
	case "io.path":
		v = r.pathCall(name, args)
	case "environment":
		v = r.environmentCall(name, args)
	}
	if v != nil {
		return v
	}
	return r.opaque(nil, name, args)
}

func (r *reader) fileCall(name, p string, args []*value) *value {
	second := nth(args, 1)
	switch name {
	case "delete", "deletefile", "deletedirectory":
		if recursive, _ := second.truth(); recursive {
			return r.as("Remove-Item", "-Path", p, "-Recurse")
		}
		return r.as("Remove-Item", "-Path", p)
	case "readalltext", "readallbytes", "readalllines", "readlines", "opentext", "openread":
		if strings.HasSuffix(name, "lines") {
			return list(r.run(nil, "Get-Content", "-Path", p))
		}
		return r.as("Get-Content", "-Path", p)
	case "writealltext", "writealllines", "writeallbytes", "create", "createtext":
		return r.as("Set-Content", "-Path", p, "-Value", join(second.each(), "\n").text)
	case "appendalltext", "appendalllines":
		return r.as("Add-Content", "-Path", p, "-Value", join(second.each(), "\n").text)
	case "copy":
		return r.as("Copy-Item", "-Path", p, "-Destination", r.path(second))
	case "move", "replace":
		return r.as("Move-Item", "-Path", p, "-Destination", r.path(second), "-Force")
	case "createdirectory":
		return r.as("New-Item", "-Path", p, "-ItemType", "Directory")
	case "getcurrentdirectory":
		return rough(r.dir)
	case "getfiles", "getdirectories", "enumeratefiles", "enumeratedirectories", "getfilesystementries":
		var c call
		if c.pairs = []*value{text("Filter"), second}; len(args) > 2 {
			c.binding = c.with("Recurse", boolean(true))
		}
		return list(r.listing(c, p))
	}
	return nil
}

func (r *reader) pathCall(name string, args []*value) *value {
	p := r.path(nth(args, 0))
	switch name {
	case "combine", "join":
		for i := len(args) - 1; name == "combine" && i > 0; i-- {
			if pathname.IsAbs(r.path(args[i])) { // it replaces all before it
				return joinPath(args[i:])
			}
		}
		return joinPath(args)
	case "gettemppath":
		return rough(r.outer("TEMP") + "/")
	case "gettempfilename":
		return rough(r.outer("TEMP") + "/tmpXXXX.tmp")
	case "getrandomfilename":
		return rough(someGUID)
	case "getfullpath":
		return rough(r.abs(p))
	case "getdirectoryname":
		return rough(parentOf(p))
	case "getfilename":
		return rough(path.Base(p))
	}
	return nil
}

func (r *reader) environmentCall(name string, args []*value) *value {
	first := nth(args, 0).String()
	switch name {
	case "getenvironmentvariable":
		return r.variable("env:" + first)
	case "getenvironmentvariables":
		var pairs []*value
		for _, entry := range r.environment("get-childitem", "", call{}) {
			pairs = append(pairs, r.property(entry, "Name"), r.property(entry, "Value"))
		}
		return table(pairs...)
	case "setenvironmentvariable":
		if scope := nth(args, 2).String(); listed("user 1", scope) {
			return r.as("setx", first, nth(args, 1).String())
		} else if listed("machine 2", scope) {
			return r.as("setx", first, nth(args, 1).String(), "/m")
		}
		r.set("env:"+first, nth(args, 1))
		return text("")
	case "getfolderpath":
		return r.specialFolder(first)
	}
	return nil
}

func (r *reader) specialFolder(name string) *value {
	switch name = strings.ToLower(name); name {
	case "userprofile", "windows", "programfiles", "applicationdata", "localapplicationdata":
		return rough(r.outer(strings.NewReplacer("APPLICATION", "APP", "WINDOWS", "WINDIR").Replace(strings.ToUpper(name))))
	case "system":
		return rough(r.outer("WINDIR") + "/System32")
	case "desktop", "mydocuments", "mypictures", "mymusic", "myvideos":
		name = strings.TrimPrefix(name, "my")
		return rough(r.outer("HOME") + "/" + strings.ToUpper(name[:1]) + name[1:])
	case "startup":
		return rough(r.outer("APPDATA") + "/Microsoft/Windows/Start Menu/Programs/Startup")
	}
	return nil
}

// transcode follows GetString and GetBytes.
func transcode(encoding, method string, v *value) *value {
	data := v.String()
	if v.is(listKind) && v.exact() {
		data = ""
		for _, item := range v.items[:min(len(v.items), maxRange)] {
			code, _ := item.integer()
			data += gap.Inert(string([]byte{byte(code)}))
		}
	}
	switch wide := encoding == "unicode"; {
	case len(v.each()) > maxRange:
		return text(gap.Rest("$("+method+")", data))
	case gap.In(data) || !wide && !listed("utf8 ascii default latin1", encoding):
		return derived("$("+method+")", v)
	case method == "getstring" && wide:
		return text(fromUTF16([]byte(data)))
	case method == "getstring":
		return text(data)
	case wide:
		var encoded []byte
		for _, unit := range utf16.Encode([]rune(data)) {
			encoded = binary.LittleEndian.AppendUint16(encoded, unit)
		}
		data = gap.Inert(string(encoded))
	}
	return &value{kind: bytesKind, text: data}
}

// Decode returns the script in the argument of -EncodedCommand, or a gap.
func Decode(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if err != nil {
		return gap.Derive("base64", encoded, gap.New(gap.Decoded, "base64"))
	}
	return fromUTF16(data)
}

// fromUTF16 reads .NET's Unicode encoding, which is little-endian and has no mark.
func fromUTF16(data []byte) string {
	return gap.Inert(plaintext.Decode(append([]byte{0xff, 0xfe}, data...)))
}
