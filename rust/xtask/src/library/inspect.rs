//! Reads a release library's headers, and checks that it will load on a player's machine.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{Architecture, ImportFlags, NameOrOrdinal, Object, ObjectSegment, macho};
use wasmparser::{Parser, Payload, TypeRef};

use super::flags::{self, ANDROID_PAGE_SIZE, INSTALL_NAME};
use super::{ENTRY_POINT, universal, zig};
use crate::files;

/// These round differently in each C library, so a replay would depend on the machine. Functions
/// that IEEE 754 defines exactly, such as `sqrt` and `fmod`, may come from anywhere.
const INEXACT_MATHS: [&str; 26] = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "exp",
    "exp10",
    "exp2",
    "expm1",
    "hypot",
    "log",
    "log10",
    "log1p",
    "log2",
    "pow",
    "sin",
    "sincos",
    "sincosf_stret",
    "sinh",
    "tan",
    "tanh",
];
/// gdext's macro exports these: its own entry point, which ours wraps, and on Linux a hook that
/// keeps thread-local destructors from blocking a reload.
const GDEXT_EXPORTS: [&str; 2] = ["gravity_controller_gdext_init", "__cxa_thread_atexit_impl"];
/// What Emscripten's loader calls in a side module.
const LOADER_EXPORTS: [&str; 2] = ["__wasm_", "_emscripten_tls_init"];
/// Emscripten exports every `#[used]` static, and gdext has two. These end their mangled names.
const GDEXT_STATICS: [&str; 2] = ["__GODOT_DOCS_REGISTRY", "__GODOT_SHARD_REGISTRY"];
/// Either kind of exception handling. Godot's web templates are built with neither.
const UNWINDING_IMPORTS: [&str; 5] =
    ["invoke_", "__cpp_exception", "__cxa_throw", "__cxa_find_matching_catch", "_Unwind_"];
/// The oldest macOS that Godot 4.4 runs on.
const MACOS_ON_INTEL: (u16, u8) = (10, 13);
const MACOS_ON_ARM: (u16, u8) = (11, 0);

/// Which machines a library has to load on.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Those like the one that built it, with as new a glibc and the same kind of Mac.
    ThisMachine,
    Everyone,
}

/// What one architecture's code needs and offers.
#[derive(Clone, Default)]
struct Linkage {
    libraries: Vec<String>,
    imports: Vec<String>,
    exports: Vec<String>,
    /// The newest version among the symbols that it needs from glibc.
    glibc: (u32, u32),
}

/// Returns what is wrong with `file`, which is the entry `library` of `LIBRARIES`.
pub fn faults(library: &str, file: &[u8], audience: Audience) -> Result<Vec<String>> {
    let (os, arch) = platform_of(library);
    let mut faults = build_paths(file)?;
    if os == "web" {
        faults.extend(web_faults(file, arch == "threads")?);
        return Ok(faults);
    }
    let mut architectures = Vec::new();
    for slice in universal::split(file)? {
        let parsed = object::File::parse(slice)?;
        architectures.push(parsed.architecture());
        faults.extend(Linkage::read(&parsed)?.faults(os, audience));
        if let object::File::MachO64(slice) = &parsed {
            faults.extend(macos_faults(slice)?);
        }
        if os == "android" && parsed.segments().any(|s| s.align() < ANDROID_PAGE_SIZE) {
            faults.push("it does not load on devices with 16 KB pages".into());
        }
    }
    let wanted = match arch {
        "x86_64" => &[Architecture::X86_64][..],
        "arm64" => &[Architecture::Aarch64],
        _ if audience == Audience::ThisMachine => &architectures,
        _ => &[Architecture::X86_64, Architecture::Aarch64],
    };
    if architectures != wanted {
        faults.push(format!("it is for {architectures:?}, not {wanted:?}"));
    }
    Ok(faults)
}

/// Returns the two halves of a folder's name, such as `linux` and `arm64`.
fn platform_of(library: &str) -> (&str, &str) {
    library.split('/').nth(1).and_then(|folder| folder.split_once('-')).unwrap_or_default()
}

fn build_paths(file: &[u8]) -> Result<Vec<String>> {
    let text = String::from_utf8_lossy(file);
    let remapped = flags::build_folders()?.into_iter().map(|(folder, _)| folder);
    let folders = remapped.chain([files::root().join("rust")]);
    let is_named = |folder: &PathBuf| text.contains(&*folder.to_string_lossy());
    Ok(folders
        .filter(is_named)
        .map(|path| format!("it holds the path {}", path.display()))
        .collect())
}

impl Linkage {
    fn read(file: &object::File) -> Result<Self> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        // Mach-O puts an underscore before each name of C's.
        let prefix = if matches!(file, object::File::MachO64(_)) { "_" } else { "" };
        let symbol = |name: NameOrOrdinal<&[u8]>| {
            let name = text(name.into_name().unwrap_or(b"(an ordinal)"));
            name.strip_prefix(prefix).unwrap_or(&name).to_owned()
        };
        let mut linkage = Self::default();
        for library in file.import_libraries()? {
            linkage.libraries.push(text(library?.name()));
        }
        for export in file.exports()? {
            linkage.exports.push(symbol(export?.name()));
        }
        for import in file.imports()? {
            let import = import?;
            linkage.imports.push(symbol(import.name()));
            if let ImportFlags::Elf { version: Some(version), .. } = import.flags() {
                linkage.glibc =
                    linkage.glibc.max(glibc_version(&text(version)).unwrap_or_default());
            }
        }
        ensure!(!linkage.imports.is_empty(), "its imports cannot be read");
        Ok(linkage)
    }

    fn faults(&self, os: &str, audience: Audience) -> Vec<String> {
        let mut faults = Vec::new();
        for name in self.libraries.iter().filter(|name| !is_system_library(os, name)) {
            faults.push(format!("it needs {name}, which a player may not have"));
        }
        for name in self.imports.iter().filter(|name| is_inexact_maths(name)) {
            faults.push(format!("it takes {name} from the host, so replays differ: use libm's"));
        }
        if !self.exports.iter().any(|name| name == ENTRY_POINT) {
            faults.push(format!("it does not export {ENTRY_POINT}"));
        }
        let is_extra =
            |name: &&String| *name != ENTRY_POINT && !GDEXT_EXPORTS.contains(&name.as_str());
        if let Some(name) = self.exports.iter().find(is_extra) {
            faults.push(format!("it exports {} symbols, such as {name}", self.exports.len()));
        }
        if audience == Audience::Everyone && self.glibc > zig::GLIBC {
            faults.push(format!("it needs glibc {}.{}", self.glibc.0, self.glibc.1));
        }
        faults
    }
}

fn glibc_version(name: &str) -> Option<(u32, u32)> {
    let mut parts = name.strip_prefix("GLIBC_")?.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

fn is_inexact_maths(symbol: &str) -> bool {
    let name = symbol.trim_start_matches('_');
    INEXACT_MATHS.contains(&name) || INEXACT_MATHS.contains(&name.trim_end_matches('f'))
}

fn is_system_library(os: &str, name: &str) -> bool {
    let prefixes: &[&str] = match os {
        "linux" => &["ld-linux-", "libc.", "libdl.", "libgcc_s.", "libm.", "libpthread."],
        "android" => &["libc.", "libdl.", "liblog.", "libm."],
        "macos" => &["/usr/lib/libsystem.", "/usr/lib/libiconv."],
        // The universal C runtime, `api-ms-win-crt-*`, is a part of Windows 10.
        _ => &["api-ms-win-", "bcryptprimitives.", "kernel32.", "ntdll.", "userenv.", "ws2_32."],
    };
    prefixes.iter().any(|prefix| name.to_lowercase().starts_with(prefix))
}

fn macos_faults(slice: &MachOFile64) -> Result<Vec<String>> {
    let endian = slice.endian();
    let (mut install_name, mut version, mut is_signed) = (&b""[..], None, false);
    let mut commands = slice.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        is_signed |= command.cmd() == macho::LC_CODE_SIGNATURE;
        match command.variant()? {
            LoadCommandVariant::IdDylib(id) => {
                install_name = command.string(endian, id.dylib.name)?
            }
            LoadCommandVariant::VersionMin(min) => version = Some(min.version.get(endian)),
            LoadCommandVariant::BuildVersion(build, ..) => version = Some(build.minos.get(endian)),
            _ => {}
        }
    }
    let arch = slice.architecture();
    let oldest = if arch == Architecture::X86_64 { MACOS_ON_INTEL } else { MACOS_ON_ARM };
    let mut faults = Vec::new();
    if !is_signed {
        faults.push(format!("its {arch:?} code is not signed"));
    }
    if install_name != INSTALL_NAME.as_bytes() {
        faults.push(format!("its install name is {}", String::from_utf8_lossy(install_name)));
    }
    if version.is_none_or(|version| (version.major(), version.minor()) > oldest) {
        faults.push(format!("its {arch:?} code asks for macOS {version:?}, not {oldest:?}"));
    }
    Ok(faults)
}

fn web_faults(file: &[u8], for_threads: bool) -> Result<Vec<String>> {
    let starts_with_any = |name: &str, starts: &[&str]| starts.iter().any(|s| name.starts_with(s));
    let (mut linkage, mut is_side_module, mut shares_memory) = (Linkage::default(), false, false);
    for payload in Parser::new(0).parse_all(file) {
        match payload? {
            Payload::CustomSection(section) => is_side_module |= section.name() == "dylink.0",
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    let import = import?;
                    shares_memory |= matches!(import.ty, TypeRef::Memory(memory) if memory.shared);
                    linkage.imports.push(import.name.into());
                }
            }
            Payload::ExportSection(section) => {
                for export in section {
                    linkage.exports.push(export?.name.into());
                }
            }
            _ => {}
        }
    }
    linkage.exports.retain(|name| !starts_with_any(name, &LOADER_EXPORTS));
    linkage.exports.retain(|name| !GDEXT_STATICS.iter().any(|end| name.ends_with(end)));
    let mut faults = linkage.faults("web", Audience::Everyone);
    let unwinds = |name: &&String| starts_with_any(name, &UNWINDING_IMPORTS);
    if let Some(name) = linkage.imports.iter().find(unwinds) {
        faults.push(format!("it needs {name}, and Godot's web templates cannot unwind"));
    }
    if !is_side_module {
        faults.push("it is not a side module".into());
    }
    if shares_memory != for_threads {
        let built = if shares_memory { "with" } else { "without" };
        faults.push(format!("it is built {built} threads"));
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults_after(os: &str, change: impl FnOnce(&mut Linkage)) -> String {
        let mut linkage = Linkage {
            imports: ["malloc", "sqrtf", "fmodf", "logout"].map(String::from).to_vec(),
            exports: vec![ENTRY_POINT.into()],
            glibc: (2, 9),
            ..Linkage::default()
        };
        change(&mut linkage);
        linkage.faults(os, Audience::Everyone).join("; ")
    }

    #[test]
    fn each_fault_of_linkage_is_named() {
        assert_eq!(faults_after("windows", |l| l.libraries.push("KERNEL32.dll".into())), "");
        for name in ["atan2f", "pow", "__sincosf_stret", "_hypotf"] {
            assert!(faults_after("linux", |l| l.imports.push(name.into())).contains(name));
        }
        for (os, name) in [("windows", "VCRUNTIME140.dll"), ("linux", "libstdc++.so.6")] {
            assert!(faults_after(os, |l| l.libraries.push(name.into())).contains(name));
        }
        assert!(faults_after("linux", |l| l.exports.clear()).contains(ENTRY_POINT));
        assert!(faults_after("linux", |l| l.exports.push("extra".into())).contains("extra"));
        assert!(faults_after("linux", |l| l.glibc = (2, 34)).contains("2.34"));
    }

    #[test]
    fn each_fault_of_a_web_library_is_named() {
        // A module that imports an unshared memory as `sinf`, and a function as `invoke_v`.
        let file = b"\0asm\x01\0\0\0\x02\x18\x02\x01e\x04sinf\x02\0\x01\x01e\x08invoke_v\0\0";
        let found = |folder| {
            faults(&format!("bin/{folder}/a.wasm"), file, Audience::Everyone).unwrap().join("; ")
        };
        for fault in ["sinf", "invoke_v", ENTRY_POINT, "side module", "without threads"] {
            assert!(found("web-threads").contains(fault), "{fault}");
        }
        assert!(!found("web-nothreads").contains("threads"));
    }

    /// This test's own program is a real binary with the faults of a careless build.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_real_binary_is_read() {
        let file = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        let other = if cfg!(target_arch = "x86_64") { "arm64" } else { "x86_64" };
        let found = faults(&format!("bin/linux-{other}/a.so"), &file, Audience::Everyone).unwrap();
        for fault in ["it holds the path", "it does not export", "it needs glibc", "it is for"] {
            assert!(found.iter().any(|line| line.starts_with(fault)), "{fault}: {found:?}");
        }
    }
}
