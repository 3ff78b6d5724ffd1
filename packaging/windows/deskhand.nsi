; The installer, for NSIS 3. bundling/windows.py defines VERSION, BUNDLE, ICON, INSTALLER and
; COMPRESSOR. It installs for one user, so it needs no administrator, and it never touches the data.

Unicode true
; Wine's 64-bit half alone runs only such an installer. NSIS for Windows makes only 32-bit ones.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
  Target amd64-unicode
!endif
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  ; Wide enough to store the two programs, which are nearly the same, as one.
  SetCompressorDictSize 32
!endif

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define CURRENT_VERSION "Software\Microsoft\Windows\CurrentVersion"
!define UNINSTALL_KEY "${CURRENT_VERSION}\Uninstall\Deskhand"
!define FILE_TYPE "Software\Classes\Deskhand.File"
!define WINDOWED "$INSTDIR\deskhandw.exe"
!define SECONDS_TO_QUIT 30
!define STILL_RUNNING 3 ; An exit status.

Name "Deskhand"
OutFile "${INSTALLER}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Deskhand"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"
BrandingText "Deskhand ${VERSION}"
AllowSkipFiles off

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Deskhand"
VIAddVersionKey "FileDescription" "Deskhand's installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The Deskhand contributors"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_COMPONENTSPAGE_NODESC
!define MUI_COMPONENTSPAGE_TEXT_TOP "Deskhand is installed for you alone, and needs no \
  administrator. An earlier version is closed and replaced, and your data stays."
!define MUI_FINISHPAGE_TITLE "Deskhand is installed"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "${WINDOWED}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Deskhand"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Deskhand will be closed and removed, and its alarms will no \
  longer ring. Your data and the models stay."
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

Var IsRunning
Var WasRunning

; The installer and the uninstaller each need their own copy of a function.
!macro SHARED_FUNCTIONS un
  ; Sets $IsRunning. Windows lets nobody write to a program that runs.
  Function ${un}CheckRunning
    StrCpy $IsRunning 0
    !insertmacro CHECK_PROGRAM "${WINDOWED}"
    !insertmacro CHECK_PROGRAM "$INSTDIR\deskhand.exe"
  FunctionEnd

  ; Asks Deskhand to quit, and waits. If it goes on, this gives up before anything has changed.
  Function ${un}CloseDeskhand
    Call ${un}CheckRunning
    StrCpy $WasRunning $IsRunning
    ${DoWhile} $IsRunning = 1
      DetailPrint "Closing Deskhand"
      ExecWait '"${WINDOWED}" quit'
      ${For} $1 1 ${SECONDS_TO_QUIT}
        Sleep 1000
        Call ${un}CheckRunning
        ${IfThen} $IsRunning = 0 ${|} Return ${|}
      ${Next}
      ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Deskhand is still running, \
        perhaps in a terminal. Quit it, then choose Retry." /SD IDCANCEL IDRETRY`
        SetErrorLevel ${STILL_RUNNING}
        Abort "Deskhand is still running. Nothing was changed."
      ${EndIf}
      Call ${un}CheckRunning
    ${Loop}
  FunctionEnd

  ; The programs go first, so that an alarm's timer cannot start half a Deskhand.
  Function ${un}RemoveProgram
    Delete "${WINDOWED}"
    Delete "$INSTDIR\deskhand.exe"
    Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
    RMDir /r "$INSTDIR\_internal"
  FunctionEnd

  ; Tells Explorer that PATH and the types of file have changed.
  Function ${un}Announce
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
    System::Call "shell32::SHChangeNotify(i 0x8000000, i 0, p 0, p 0)"
  FunctionEnd
!macroend

!macro CHECK_PROGRAM path
  ${If} ${FileExists} "${path}"
    ClearErrors
    FileOpen $0 "${path}" a
    ${If} ${Errors}
      StrCpy $IsRunning 1
    ${Else}
      FileClose $0
    ${EndIf}
  ${EndIf}
!macroend

!insertmacro SHARED_FUNCTIONS ""
!insertmacro SHARED_FUNCTIONS "un."

Section "Deskhand" Program
  SectionIn RO
  Call CloseDeskhand
  ; An earlier version's libraries must not mix with these.
  ${If} ${FileExists} "$INSTDIR\uninstall.exe"
  ${AndIf} ${FileExists} "$INSTDIR\_internal\deskhand_resources\*"
    Call RemoveProgram
  ${EndIf}
  SetOutPath "$INSTDIR\_internal"
  File /r "${BUNDLE}\_internal\*"
  SetOutPath "$INSTDIR"
  File "${BUNDLE}\_internal\THIRD-PARTY-NOTICES.txt"
  File "${BUNDLE}\deskhand.exe" "${BUNDLE}\deskhandw.exe"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Deskhand.lnk" "${WINDOWED}"

  ; Offered under "Open with". The user's default for these files stays.
  WriteRegStr HKCU "Software\Classes\.ics\OpenWithProgids" "Deskhand.File" ""
  WriteRegStr HKCU "Software\Classes\.vcf\OpenWithProgids" "Deskhand.File" ""
  WriteRegStr HKCU "${FILE_TYPE}" "" "Calendar or contacts"
  WriteRegStr HKCU "${FILE_TYPE}\Application" "ApplicationName" "Deskhand"
  WriteRegStr HKCU "${FILE_TYPE}\DefaultIcon" "" "${WINDOWED},0"
  WriteRegStr HKCU "${FILE_TYPE}\shell\open\command" "" '"${WINDOWED}" open "%1"'

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "Deskhand"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${WINDOWED}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "The Deskhand contributors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
  SectionGetSize ${Program} $0
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" $0
SectionEnd

; A string in NSIS holds 1,024 characters, and a PATH may be longer. So the bundle edits it.
Section "The deskhand command in terminals"
  ExecWait '"${WINDOWED}" --user-path add'
SectionEnd

Section /o "A shortcut on the desktop"
  CreateShortcut "$DESKTOP\Deskhand.lnk" "${WINDOWED}"
SectionEnd

Section
  Call Announce
  ${If} $WasRunning = 1
    Exec '"${WINDOWED}" --hidden'
  ${EndIf}
SectionEnd

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} 19041
    MessageBox MB_ICONSTOP "Deskhand needs a 64-bit Windows 10 (2004) or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section "Uninstall"
  Call un.CloseDeskhand
  ExecWait '"${WINDOWED}" system-timer remove'
  ExecWait '"${WINDOWED}" --user-path remove'
  ; The app writes the first for "Start at login", and Task Manager the second.
  DeleteRegValue HKCU "${CURRENT_VERSION}\Run" "Deskhand"
  DeleteRegValue HKCU "${CURRENT_VERSION}\Explorer\StartupApproved\Run" "Deskhand"
  DeleteRegValue HKCU "Software\Classes\.ics\OpenWithProgids" "Deskhand.File"
  DeleteRegValue HKCU "Software\Classes\.vcf\OpenWithProgids" "Deskhand.File"
  DeleteRegKey HKCU "${FILE_TYPE}"
  DeleteRegKey HKCU "Software\Classes\AppUserModelId\Deskhand" ; Its name on notifications.
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  Delete "$SMPROGRAMS\Deskhand.lnk"
  Delete "$DESKTOP\Deskhand.lnk"
  Call un.Announce
  Call un.RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
