//! Runs a Windows Godot under Wine.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::godot::{Godot, from_source};
use crate::{apt, files, process};

/// Rust's std takes its random numbers from a system DLL that Wine 8 lacks.
const BCRYPT_PRIMITIVES: &str = "#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, size);
}
";

/// The Wine server of our own prefix. It ends when this is dropped.
pub struct Server {
    folder: PathBuf,
    _lock: fs::File,
}

impl Server {
    pub fn start() -> Result<Self> {
        let gcc = ("x86_64-w64-mingw32-gcc-posix", "g++-mingw-w64-x86-64-posix");
        apt::require_programs(&[("wine", "wine wine64"), gcc])?;
        let folder = files::cache().join("wine");
        let server = Self { _lock: files::lock(&folder)?, folder };
        fs::create_dir_all(server.prefix())?;
        // Started by a test, Wine's services would inherit its output and hold that pipe open.
        process::run(server.command("wineserver").arg("--persistent"))?;
        process::run(&mut server.command("wineboot"))?;
        server.add_missing_dll()?;
        Ok(server)
    }

    pub fn godot(&self) -> Result<Godot> {
        let [prefix, program] = [self.prefix(), from_source::windows()?];
        let (prefix, program) = (files::quoted(&prefix), files::quoted(&program));
        let launcher = self.folder.join("godot");
        let body = format!("export WINEPREFIX={prefix} WINEDEBUG=-all\nexec wine {program} \"$@\"");
        files::write_script(&launcher, &body)?;
        Godot::at(launcher)
    }

    fn prefix(&self) -> PathBuf {
        self.folder.join("prefix")
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        // The override keeps Wine from offering to download .NET and a browser.
        command.env("WINEPREFIX", self.prefix()).env("WINEDLLOVERRIDES", "mscoree,mshtml=");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn add_missing_dll(&self) -> Result<()> {
        let dll = self.prefix().join("drive_c/windows/system32/bcryptprimitives.dll");
        if dll.exists() {
            return Ok(());
        }
        let source = self.folder.join("bcryptprimitives.c");
        files::write(&source, BCRYPT_PRIMITIVES)?;
        let mut gcc = Command::new("x86_64-w64-mingw32-gcc-posix");
        process::run(gcc.arg(source).args(["-shared", "-ladvapi32", "-o"]).arg(dll))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.command("wineserver").arg("--kill").status();
    }
}
