; installers.py defines PROGRAM, OUTPUT, ICON, VERSION, NUMBERS, KILOBYTES and perhaps SIGNER.
Unicode true
; Debian's NSIS can make a 64-bit installer, which a Wine without 32-bit support can run.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
  Target amd64-unicode
!endif
ManifestDPIAware true
SetCompressor /SOLID lzma
SetCompressorDictSize 64
RequestExecutionLevel user
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include WordFunc.nsh
!include x64.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Handrail"
!define UNINSTALLER "uninstall-handrail.exe"
!define FAILED 2
!define NEEDS_ADMINISTRATOR 740
!define TRY_LATER 1618 ; Intune retries after this code

Name Handrail
OutFile "${OUTPUT}"
BrandingText "Handrail ${VERSION}"
VIProductVersion "${NUMBERS}"
VIAddVersionKey ProductName Handrail
VIAddVersionKey FileDescription "Handrail installer"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "See THIRD-PARTY-NOTICES.txt"
!ifdef SIGNER
  !finalize `${SIGNER} "%1"` = 0
  !uninstfinalize `${SIGNER} "%1"` = 0
!endif

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\handrailw.exe"
!define MUI_FINISHPAGE_RUN_TEXT "Open Handrail"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your journal and settings stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Scope ; "/AllUsers", or empty for this user
Var Account
Var Environment ; the registry key that holds the PATH

!macro Refuse code text
  MessageBox MB_OK|MB_ICONSTOP "${text}" /SD IDOK
  SetErrorLevel ${code}
  Quit
!macroend

!macro UseScope
  UserInfo::GetAccountType
  Pop $Account
  ${If} $Scope == ""
    StrCpy $Environment Environment
  ${Else}
    StrCpy $Environment "SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
    SetShellVarContext all
  ${EndIf}
!macroend

; Handrail may be holding Cloud PCs, so it is never closed from here. A running program cannot be written to.
!macro RequireClosed file
  ${DoWhile} ${FileExists} "$INSTDIR\${file}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${file}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Handrail is open. Quit it, then retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel ${TRY_LATER}
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro RemoveProgram
  !insertmacro RequireClosed handrail.exe
  !insertmacro RequireClosed handrailw.exe
  ; /D may have named a folder that holds other things, so only what was installed is deleted.
  ${If} ${FileExists} "$INSTDIR\_internal\handrail\*.*"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  Delete "$INSTDIR\handrail.exe"
  Delete "$INSTDIR\handrailw.exe"
!macroend

; NSIS reads a PATH that is too long for it as empty. Writing that back would wipe it, so it is left alone.
!macro ChangePath sign
  StrCpy $1 0
  ${Do}
    EnumRegValue $2 SHCTX $Environment $1
    IntOp $1 $1 + 1
    ${IfThen} $2 == Path ${|} ${Break} ${|}
  ${LoopUntil} $2 == ""
  ClearErrors
  ReadRegStr $0 SHCTX $Environment Path
  StrLen $1 "$0;$INSTDIR;"
  ${If} ${Errors}
  ${AndIf} $2 == Path
  ${OrIf} $1 >= ${NSIS_MAX_STRLEN}
    DetailPrint "The PATH is too long to change safely."
  ${Else}
    ${WordReplace} ";$0;" ";$INSTDIR;" ";" "+" $0
    StrCpy $0 $0 -1 1
    !if ${sign} == +
      ${IfThen} $0 != "" ${|} StrCpy $0 "$0;" ${|}
      StrCpy $0 "$0$INSTDIR"
    !endif
    WriteRegExpandStr SHCTX $Environment Path $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
  ${EndIf}
!macroend

; Any user may create files under ProgramData, and the settings here bind everyone.
Function ProtectMachineSettings
  CreateDirectory "$APPDATA\Handrail"
  ${GetFileAttributes} "$APPDATA\Handrail" REPARSE_POINT $0
  ${If} $0 == 0
    StrCpy $1 '"$SYSDIR\icacls.exe" "$APPDATA\Handrail"'
    nsExec::Exec '$1 /setowner *S-1-5-32-544'
    Pop $2
    nsExec::Exec '$1 /reset'
    Pop $3
    ; Administrators and the system write; users read.
    nsExec::Exec '$1 /inheritance:r /grant:r *S-1-5-32-544:(OI)(CI)F *S-1-5-18:(OI)(CI)F *S-1-5-32-545:(OI)(CI)RX'
    Pop $4
    ${IfThen} "$2$3$4" == "000" ${|} Return ${|}
  ${EndIf}
  !insertmacro Refuse ${FAILED} "$APPDATA\Handrail could not be kept for administrators. Delete it and try again."
FunctionEnd

Function .onInit
  ${IfNot} ${AtLeastWin10}
  ${OrIfNot} ${RunningX64}
    !insertmacro Refuse ${FAILED} "Handrail needs 64-bit Windows 10 or later."
  ${EndIf}
  SetRegView 64
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /AllUsers $1
  ${IfNot} ${Errors}
    StrCpy $Scope /AllUsers
  ${EndIf}
  !insertmacro UseScope
  ${If} $Scope != ""
  ${AndIf} $Account != Admin
    !insertmacro Refuse ${NEEDS_ADMINISTRATOR} "To install for all users, run this as an administrator."
  ${EndIf}
  ${If} $INSTDIR == ""
    ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation
  ${EndIf}
  ${If} $INSTDIR == ""
    StrCpy $INSTDIR "$LOCALAPPDATA\Programs\Handrail"
    ${IfThen} $Scope != "" ${|} StrCpy $INSTDIR "$PROGRAMFILES64\Handrail" ${|}
  ${EndIf}
FunctionEnd

Section
  ${IfThen} $Scope != "" ${|} Call ProtectMachineSettings ${|}
  !insertmacro RemoveProgram
  SetOutPath $INSTDIR
  File /r "${PROGRAM}\*"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  CreateShortcut "$SMPROGRAMS\Handrail.lnk" "$INSTDIR\handrailw.exe"
  !insertmacro ChangePath +

  WriteRegStr SHCTX "${ENTRY}" DisplayName Handrail
  WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$INSTDIR\handrailw.exe"
  WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD SHCTX "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
SectionEnd

Function un.onInit
  SetRegView 64
  ReadRegStr $0 HKLM "${ENTRY}" InstallLocation
  ${IfThen} $0 == $INSTDIR ${|} StrCpy $Scope /AllUsers ${|}
  !insertmacro UseScope
  ${If} $Scope != ""
  ${AndIf} $Account != Admin
    ${IfNot} ${Silent}
      ExecShell runas "$INSTDIR\${UNINSTALLER}"
    ${EndIf}
    SetErrorLevel ${NEEDS_ADMINISTRATOR}
    Quit
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro RemoveProgram
  !insertmacro ChangePath -
  Delete "$SMPROGRAMS\Handrail.lnk"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir $INSTDIR
  DeleteRegKey SHCTX "${ENTRY}"
SectionEnd
