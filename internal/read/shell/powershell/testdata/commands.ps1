# Reads a JSON array of scripts, and prints the commands in each. It only parses them.
using namespace System.Management.Automation.Language

[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$answers = foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $errors = $null
    $tree = [Parser]::ParseInput($script, [ref]$null, [ref]$errors)
    $commands = $tree.FindAll({ $args[0] -is [CommandAst] }, $true) | ForEach-Object {
        '{0} {1}' -f (($_.GetCommandName() ?? '?') -replace '\e', 'e'), ($_.CommandElements.Count - 1)
    }
    @{ Valid = $errors.Count -eq 0; Commands = @($commands) }
}
ConvertTo-Json @($answers) -Depth 3 -Compress
