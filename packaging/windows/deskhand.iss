; The installer, for Inno Setup 6.3 or later. bundling/windows.py defines Version, Bundle and Icon.

[Setup]
AppId=Deskhand
AppName=Deskhand
AppVersion={#Version}
AppPublisher=The Deskhand contributors
VersionInfoVersion={#Version}
; For this user alone, so no administrator is needed.
PrivilegesRequired=lowest
DefaultDirName={autopf}\Deskhand
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.19041
ChangesAssociations=yes
ChangesEnvironment=yes
; A running Deskhand may only hide in the tray when asked to close.
CloseApplications=force
SetupIconFile={#Icon}
UninstallDisplayIcon={app}\deskhandw.exe
; A window this wide stores the two programs, which are nearly the same, as one.
Compression=lzma2/ultra64
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: path; Description: "Make the deskhand command available in terminals"
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion
Source: "{#Bundle}\_internal\THIRD-PARTY-NOTICES.txt"; DestDir: "{app}"; Flags: ignoreversion

[Icons]
Name: "{autoprograms}\Deskhand"; Filename: "{app}\deskhandw.exe"
Name: "{autodesktop}\Deskhand"; Filename: "{app}\deskhandw.exe"; Tasks: desktopicon

[Registry]
; Offered under "Open with". The user's default for these files stays.
Root: HKA; Subkey: "Software\Classes\.ics\OpenWithProgids"; ValueType: string; ValueName: "Deskhand.File"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.vcf\OpenWithProgids"; ValueType: string; ValueName: "Deskhand.File"; ValueData: ""; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Deskhand.File"; ValueType: string; ValueData: "Calendar or contacts"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Deskhand.File\Application"; ValueType: string; ValueName: "ApplicationName"; ValueData: "Deskhand"
Root: HKA; Subkey: "Software\Classes\Deskhand.File\DefaultIcon"; ValueType: string; ValueData: "{app}\deskhandw.exe,0"
Root: HKA; Subkey: "Software\Classes\Deskhand.File\shell\open\command"; ValueType: string; ValueData: """{app}\deskhandw.exe"" open ""%1"""
; The app writes this value for "Start at login".
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueType: none; ValueName: "Deskhand"; Flags: uninsdeletevalue dontcreatekey

[Run]
Filename: "{app}\deskhandw.exe"; Description: "{cm:LaunchProgram,Deskhand}"; Flags: nowait postinstall skipifsilent

[Code]
procedure SetOnPath(Wanted: Boolean);
var
  Path, Entry: String;
  At: Integer;
begin
  if not RegQueryStringValue(HKCU, 'Environment', 'Path', Path) then
    Path := '';
  Entry := ';' + ExpandConstant('{app}');
  Path := ';' + Path;
  At := Pos(Uppercase(Entry) + ';', Uppercase(Path) + ';');
  if Wanted = (At > 0) then
    Exit;
  if not Wanted then
    Delete(Path, At, Length(Entry))
  else if Path = ';' then
    Path := Entry
  else
    Path := Path + Entry;
  RegWriteExpandStringValue(HKCU, 'Environment', 'Path', Copy(Path, 2, Length(Path)));
end;

procedure CurStepChanged(CurStep: TSetupStep);
begin
  if CurStep = ssPostInstall then
    SetOnPath(WizardIsTaskSelected('path'));
end;

procedure CurUninstallStepChanged(CurUninstallStep: TUninstallStep);
begin
  if CurUninstallStep = usPostUninstall then
    SetOnPath(False);
end;
