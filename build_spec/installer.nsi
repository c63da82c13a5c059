; The per-user installer. packages.py defines VERSION, FILES, ICON, REMOVALS and OUT.
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
; Larger than either program, so that the modules which both hold are stored once.
SetCompressorDictSize 48

!include MUI2.nsh
!include FileFunc.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Siftcast"
!define WORKSPACE_KEY "Software\Classes\Siftcast.Workspace"
!define SUFFIX_KEY "Software\Classes\.siftcast"

Name "Siftcast ${VERSION}"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Siftcast"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName Siftcast
VIAddVersionKey FileDescription "Siftcast installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\Siftcast.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Siftcast will be removed. Your workspaces, journal and settings will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not delete a running program, so stop before anything else is touched.
!macro RemoveProgram NAME
    ${Do}
        ClearErrors
        Delete "$INSTDIR\${NAME}"
        ${IfNot} ${Errors}
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close Siftcast first." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

!macro RemoveFiles
    !insertmacro RemoveProgram Siftcast.exe
    !insertmacro RemoveProgram siftcast-cli.exe
    !include "${REMOVALS}"
!macroend

Section
    ; An older version's libraries must not be left among the new ones.
    ${If} ${FileExists} "$INSTDIR\Siftcast.exe"
        !insertmacro RemoveFiles
    ${EndIf}
    SetOutPath "$INSTDIR"
    File /r "${FILES}"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Siftcast.lnk" "$INSTDIR\Siftcast.exe"

    WriteRegStr HKCU "${SUFFIX_KEY}" "" Siftcast.Workspace
    WriteRegStr HKCU "${WORKSPACE_KEY}" "" "Siftcast workspace"
    WriteRegStr HKCU "${WORKSPACE_KEY}\DefaultIcon" "" "$INSTDIR\Siftcast.exe,0"
    WriteRegStr HKCU "${WORKSPACE_KEY}\shell\open\command" "" '"$INSTDIR\Siftcast.exe" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName Siftcast
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\Siftcast.exe"
    WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveFiles
    Delete "$SMPROGRAMS\Siftcast.lnk"
    DeleteRegKey HKCU "${SUFFIX_KEY}"
    DeleteRegKey HKCU "${WORKSPACE_KEY}"
    DeleteRegKey HKCU "${UNINSTALL_KEY}"
    ${RefreshShellIcons}
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
SectionEnd
