# Installs, upgrades, smoke-tests and uninstalls, for this user and then for all. Run it as an administrator.
$ErrorActionPreference = 'Stop'
$PSNativeCommandUseErrorActionPreference = $true

function Invoke-Silently($Program, $Arguments) {
    $process = Start-Process $Program -ArgumentList $Arguments -Wait -PassThru
    if ($process.ExitCode) { throw "$Program ended with code $($process.ExitCode)." }
}

$setup = (Get-Item "$PSScriptRoot\..\..\dist\Handrail-*-setup.exe").FullName
$scopes = [ordered]@{
    '/S' = "$env:LOCALAPPDATA\Programs\Handrail"
    '/S /AllUsers' = "$env:ProgramFiles\Handrail"
}
foreach ($arguments in $scopes.Keys) {
    $folder = $scopes[$arguments]
    Invoke-Silently $setup $arguments
    $stale = New-Item "$folder\_internal\from-an-older-version"
    Invoke-Silently $setup $arguments
    if (Test-Path $stale) { throw 'The upgrade left an old file.' }

    uv run --no-project "$PSScriptRoot\..\smoke.py" "$folder\handrail.exe"
    Invoke-Silently "$folder\handrailw.exe" 'self-test'

    & "$folder\handrail.exe" sessions
    Invoke-Silently "$folder\uninstall-handrail.exe" '/S'
    if (Test-Path "$folder\handrail.exe") { throw 'The program is still there.' }
    if (-not (Get-ChildItem "$env:LOCALAPPDATA\Handrail")) { throw 'The journal is gone.' }
}
