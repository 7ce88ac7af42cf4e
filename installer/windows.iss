; The Windows installer, for Inno Setup 6.3 or newer. After `python -m installer.build cpu`:
;   iscc /DFlavour=cpu /DVersion=X.Y.Z installer\windows.iss

[Setup]
; Both flavours and every version share this id, so that one replaces the other.
AppId=DermDesk
AppName=DermDesk
AppVersion={#Version}
AppComments=For research use only. Not a medical device.
DefaultDirName={autopf}\DermDesk
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog commandline
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0
SourceDir=..
OutputDir=dist
OutputBaseFilename=DermDesk-{#Version}-{#Flavour}-setup
SetupIconFile=build\app\dermdesk.ico
UninstallDisplayIcon={app}\dermdesk-window.exe
WizardStyle=modern
#if Flavour == "gpu"
; With CUDA's libraries, one file could pass the size that a setup program may have.
DiskSpanning=yes
#endif

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries. Workspaces lie elsewhere and are never touched.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\dermdesk-{#Flavour}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\DermDesk"; Filename: "{app}\dermdesk-window.exe"
Name: "{autodesktop}\DermDesk"; Filename: "{app}\dermdesk-window.exe"; Tasks: desktopicon

[Run]
Filename: "{app}\dermdesk-window.exe"; Description: "{cm:LaunchProgram,DermDesk}"; Flags: nowait postinstall skipifsilent
