package powershell

import "strings"

// signatures has a line for each cmdlet whose parameters matter: its name, its
// positional parameters, the others that take a value, and its switches.
const signatures = `
Add-Content; Path|LiteralPath|lp Value; Encoding Filter Include Exclude Stream; Force PassThru NoNewline AsByteStream
Clear-Content; Path|LiteralPath|lp; Filter Include Exclude Stream; Force
Clear-Item; Path|LiteralPath|lp; Filter Include Exclude; Force
Compress-Archive; Path|LiteralPath DestinationPath; CompressionLevel; Force Update PassThru
Copy-Item; Path|LiteralPath|lp Destination; Filter Include Exclude ToSession FromSession Credential; Recurse Force PassThru Container
Expand-Archive; Path|LiteralPath DestinationPath; ; Force PassThru
Export-Clixml; Path|LiteralPath; InputObject Depth Encoding; Force NoClobber
Export-Csv; Path|LiteralPath Delimiter; InputObject Encoding UseQuotes; Append Force NoClobber NoTypeInformation
ForEach-Object; Process; MemberName Begin End Parallel ThrottleLimit InputObject ArgumentList; AsJob
Format-Hex; Path|LiteralPath; InputObject Encoding Count Offset; Raw
Format-List; Property; GroupBy InputObject; Force
Format-Table; Property; GroupBy InputObject; AutoSize Wrap HideTableHeaders Force
Get-ChildItem; Path|LiteralPath|lp Filter; Include Exclude Depth Attributes; Recurse|s|r Force Name File|af Directory|ad Hidden|h ReadOnly System FollowSymlink
Get-Content; Path|LiteralPath|lp; TotalCount|First|Head Tail|Last ReadCount Encoding Delimiter Filter Include Exclude Stream; Raw Wait Force AsByteStream
Get-Item; Path|LiteralPath|lp; Filter Include Exclude Stream; Force
Get-Process; Name|ProcessName; Id|PID InputObject; IncludeUserName Module FileVersionInfo
Get-Service; Name; DisplayName Include Exclude; DependentServices RequiredServices
Get-Variable; Name; Scope; ValueOnly
Import-Clixml; Path|LiteralPath; ;
Import-Csv; Path|LiteralPath Delimiter; Header Encoding;
Import-Module; Name; ArgumentList Prefix Scope MinimumVersion RequiredVersion; Force Global PassThru DisableNameChecking
Invoke-Command; ScriptBlock|Command; ComputerName|cn HostName VMName ContainerId Session FilePath ArgumentList|Args Credential InputObject UserName; AsJob NoNewScope
Invoke-Expression; Command; ;
Invoke-Item; Path|LiteralPath; ;
Invoke-RestMethod; Uri; ` + webParameters + `
Invoke-WebRequest; Uri; ` + webParameters + `
Join-Path; Path ChildPath; AdditionalChildPath; Resolve
Move-Item; Path|LiteralPath|lp Destination; Filter Include Exclude; Force PassThru
New-Alias; Name Value; Scope Option; Force
New-Item; Path; Name ItemType|Type Value|Target; Force
New-ItemProperty; Path|LiteralPath Name; Value PropertyType|Type; Force
New-Object; TypeName ArgumentList|Args; ComObject Property; Strict
New-Variable; Name Value; Scope Option; Force
Out-File; Path|FilePath|LiteralPath Encoding; InputObject Width; Append Force NoClobber NoNewline
Push-Location; Path|LiteralPath; StackName; PassThru
Remove-Item; Path|LiteralPath|lp; Filter Include Exclude Stream Credential; Recurse Force
Remove-ItemProperty; Path|LiteralPath Name; ; Force
Rename-Item; Path|LiteralPath|lp NewName; ; Force PassThru
Resolve-Path; Path|LiteralPath; ; Relative
Restart-Service; Name; DisplayName InputObject; Force PassThru
Select-Object; Property; ExpandProperty ExcludeProperty First Last Skip SkipLast Index InputObject; Unique Wait
Select-String; Pattern Path|LiteralPath; InputObject Include Exclude Context Encoding; SimpleMatch CaseSensitive Quiet List NotMatch AllMatches Raw NoEmphasis
Send-MailMessage; To Subject Body SmtpServer; From Cc Bcc Attachments Credential Port; UseSsl BodyAsHtml
Set-Acl; Path|LiteralPath AclObject; ; PassThru
Set-Alias; Name Value; Scope Option; Force
Set-Clipboard; Value; ; Append
Set-Content; Path|LiteralPath|lp Value; Encoding Filter Include Exclude Stream; Force PassThru NoNewline AsByteStream
Set-ExecutionPolicy; ExecutionPolicy Scope; ; Force
Set-Item; Path|LiteralPath Value; ; Force PassThru
Set-ItemProperty; Path|LiteralPath Name Value; Type; Force PassThru
Set-Location; Path|LiteralPath; StackName; PassThru
Set-Service; Name; StartupType|StartType Status DisplayName Description InputObject; Force PassThru
Set-Variable; Name Value; Scope Option; Force
Split-Path; Path|LiteralPath; ; Parent Leaf LeafBase Extension Qualifier NoQualifier Resolve IsAbsolute
Start-BitsTransfer; Source Destination; TransferType Priority DisplayName; Asynchronous
Start-Job; ScriptBlock; ArgumentList|Args Name FilePath WorkingDirectory InitializationScript;
Start-Process; FilePath|Path ArgumentList|Args; WorkingDirectory Verb WindowStyle Credential RedirectStandardOutput|RSO RedirectStandardError|RSE RedirectStandardInput Environment; Wait NoNewWindow|nnw PassThru UseNewEnvironment
Stop-Process; Id|PID; Name|ProcessName InputObject; Force PassThru
Stop-Service; Name; DisplayName InputObject; Force PassThru NoWait
Tee-Object; Path|FilePath|LiteralPath; Variable InputObject Encoding; Append
Test-Path; Path|LiteralPath; PathType|Type Filter Include Exclude; IsValid
Where-Object; FilterScript|Property Value; InputObject; EQ NE Like NotLike Match NotMatch In NotIn Contains NotContains GT GE LT LE Is IsNot Not CEQ CNE CLike CMatch
Write-Host; Object; ForegroundColor BackgroundColor Separator; NoNewline
Write-Output; InputObject; ; NoEnumerate
`

const webParameters = "Method CustomMethod Headers Body Form InFile OutFile ContentType Credential Token Authentication TimeoutSec UserAgent Proxy " +
	"WebSession SessionVariable MaximumRedirection; UseBasicParsing|useb SkipCertificateCheck SkipHttpErrorCheck PassThru UseDefaultCredentials"

// signatureOf returns a cmdlet's signature, which has no name if none is listed.
func signatureOf(name string) signature {
	for line := range strings.Lines(signatures) {
		if len(line) > len(name) && line[len(name)] == ';' && strings.EqualFold(line[:len(name)], name) {
			parts := strings.Split(line, ";")
			return signature{parts[0], parts[1], parts[2], parts[3]}
		}
	}
	return signature{}
}

// standardAliases are those of Windows, where there are most.
const standardAliases = ` %=ForEach-Object ?=Where-Object ac=Add-Content cat=Get-Content cd=Set-Location chdir=Set-Location clc=Clear-Content
 clear=Clear-Host cli=Clear-Item cls=Clear-Host compare=Compare-Object copy=Copy-Item cp=Copy-Item cpi=Copy-Item curl=Invoke-WebRequest
 cvpa=Resolve-Path convert-path=Resolve-Path del=Remove-Item diff=Compare-Object dir=Get-ChildItem echo=Write-Output epcsv=Export-Csv
 erase=Remove-Item fhx=Format-Hex fl=Format-List foreach=ForEach-Object ft=Format-Table fw=Format-Wide gal=Get-Alias gc=Get-Content
 gcb=Get-Clipboard gci=Get-ChildItem gcim=Get-CimInstance gcm=Get-Command gi=Get-Item gl=Get-Location gm=Get-Member gp=Get-ItemProperty
 gps=Get-Process group=Group-Object gsv=Get-Service gu=Get-Unique gv=Get-Variable gwmi=Get-WmiObject icim=Invoke-CimMethod icm=Invoke-Command
 iex=Invoke-Expression ii=Invoke-Item ipcsv=Import-Csv ipmo=Import-Module irm=Invoke-RestMethod iwmi=Invoke-WmiMethod iwr=Invoke-WebRequest
 kill=Stop-Process ls=Get-ChildItem md=New-Item measure=Measure-Object mi=Move-Item mkdir=New-Item move=Move-Item mv=Move-Item nal=New-Alias
 ni=New-Item nv=New-Variable oh=Out-Host popd=Pop-Location ps=Get-Process pushd=Push-Location pwd=Get-Location rcim=Remove-CimInstance
 rd=Remove-Item ren=Rename-Item ri=Remove-Item rm=Remove-Item rmdir=Remove-Item rni=Rename-Item rp=Remove-ItemProperty rv=Remove-Variable
 rvpa=Resolve-Path rwmi=Remove-WmiObject sajb=Start-Job sal=Set-Alias saps=Start-Process sasv=Start-Service sc=Set-Content scb=Set-Clipboard
 select=Select-Object set=Set-Variable si=Set-Item sl=Set-Location sleep=Start-Sleep sls=Select-String sort=Sort-Object sp=Set-ItemProperty
 spps=Stop-Process spsv=Stop-Service start=Start-Process start-threadjob=Start-Job sv=Set-Variable tee=Tee-Object type=Get-Content
 wget=Invoke-WebRequest where=Where-Object write=Write-Output `

// unalias returns the command that a standard alias stands for, or else name.
func unalias(name string) string {
	_, rest, ok := strings.Cut(standardAliases, " "+strings.ToLower(name)+"=")
	if !ok || strings.ContainsAny(name, " =") {
		return name
	}
	return rest[:strings.IndexAny(rest, " \n")]
}
