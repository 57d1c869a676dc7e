; Installs for one user, without administrator rights. windows.py supplies the upper-case names.

Target ${TARGET}
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include "LogicLib.nsh"
!include "MUI2.nsh"
!include "WinVer.nsh"
!include "x64.nsh"
!include "${LISTS}"

!define APP "$INSTDIR\regscopew.exe"
!define CLASSES "Software\Classes"
!define APP_KEY "${CLASSES}\Applications\regscopew.exe"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"
!define PROJECT_TYPE "${NAME}.Project"
!define DATA_TYPE "${NAME}.Data"

Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "${NAME}"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "${NAME} setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" ""

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

!macro Refuse REASON
  MessageBox MB_OK|MB_ICONSTOP "${REASON}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; A running program cannot be opened for writing, and could be only half replaced.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $9 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $9
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "${NAME} is running. Close it, then choose Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro RegisterType TYPE LABEL
  WriteRegStr HKCU "${CLASSES}\${TYPE}" "" "${LABEL}"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\DefaultIcon" "" "${APP},0"
  WriteRegStr HKCU "${CLASSES}\${TYPE}\shell\open\command" "" '"${APP}" "%1"'
!macroend

; Offered under "Open with". The program that opens the file on a double-click stays as it is.
!macro OfferSuffix SUFFIX
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${DATA_TYPE}" ""
  WriteRegStr HKCU "${APP_KEY}\SupportedTypes" "${SUFFIX}" ""
!macroend

!macro WithdrawSuffix SUFFIX
  DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${DATA_TYPE}"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids"
  DeleteRegKey /ifempty HKCU "${CLASSES}\${SUFFIX}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastWin10}
    !insertmacro Refuse "${NAME} needs 64-bit Windows 10 or later."
  ${EndIf}
FunctionEnd

Section "Remove the installed version"
  ReadRegStr $0 HKCU "${UNINSTALL_KEY}" "InstallLocation"
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\uninstall.exe"
    !insertmacro RequireClosed "$0\regscopew.exe"
    !insertmacro RequireClosed "$0\regscope.exe"
    DetailPrint "Removing the installed version"
    ; Only its own uninstaller knows its files. With _?= it can be waited for, but cannot delete itself.
    ClearErrors
    ExecWait '"$0\uninstall.exe" /S _?=$0' $1
    ${If} ${Errors}
    ${OrIf} $1 != 0
      !insertmacro Refuse "The version in $0 could not be removed."
    ${EndIf}
    Delete "$0\uninstall.exe"
    RMDir "$0"
  ${EndIf}
SectionEnd

Section "Install"
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The shortcut starts in this folder, and so do the app's file dialogs.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${APP}" "" "${APP}" 0 SW_SHOWNORMAL "" "${SUMMARY}"

  !insertmacro RegisterType "${PROJECT_TYPE}" "${NAME} project"
  !insertmacro RegisterType "${DATA_TYPE}" "Data file"
  WriteRegStr HKCU "${CLASSES}\${PROJECT_SUFFIX}" "" "${PROJECT_TYPE}"
  WriteRegStr HKCU "${APP_KEY}" "FriendlyAppName" "${NAME}"
  WriteRegStr HKCU "${APP_KEY}\shell\open\command" "" '"${APP}" "%1"'
  !insertmacro ForDataSuffixes OfferSuffix
  !insertmacro TellExplorer

  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "${NAME}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "${APP},0"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro RequireClosed "${APP}"
  !insertmacro RequireClosed "$INSTDIR\regscope.exe"

  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${NAME}.lnk"

  ReadRegStr $0 HKCU "${CLASSES}\${PROJECT_SUFFIX}" ""
  ${If} $0 == "${PROJECT_TYPE}"
    DeleteRegValue HKCU "${CLASSES}\${PROJECT_SUFFIX}" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\${PROJECT_SUFFIX}"
  ${EndIf}
  !insertmacro ForDataSuffixes WithdrawSuffix
  DeleteRegKey HKCU "${CLASSES}\${PROJECT_TYPE}"
  DeleteRegKey HKCU "${CLASSES}\${DATA_TYPE}"
  DeleteRegKey HKCU "${APP_KEY}"
  DeleteRegKey /ifempty HKCU "${CLASSES}\Applications"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro TellExplorer
SectionEnd
