//! How a project's own build calls its compilers.
//!
//! Whatever the build tool, it finds a compiler on the `PATH`. So a script under each compiler's
//! name comes first there, and notes its arguments.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use itertools::Itertools;

use crate::toolchain::{Language, Toolchain};

/// A compiler's name has one of these between its hyphens, as `x86_64-linux-gnu-gcc-12` has.
const COMPILERS: [&str; 16] = [
    "cc", "gcc", "clang", "c99", "icc", "icx", "nvc", "mpicc", "gfortran", "flang", "f95", "ifx",
    "ifort", "ftn", "mpif90", "mpifort",
];
/// A call with one of these makes no code.
const ONLY_READING: [&str; 4] = ["-E", "-M", "-MM", "-fsyntax-only"];
/// Flags about what a call writes, without a value and with one.
const WRITING: [&str; 9] =
    ["-c", "-S", "-MD", "-MMD", "-MP", "-shared", "-static", "-pie", "-no-pie"];
const WRITING_TO: [&str; 6] = ["-o", "-MF", "-MT", "-MQ", "-MJ", "-Wp,-M"];
/// Flags whose value is a path.
const WITH_PATHS: [&str; 9] =
    ["-I", "-J", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "@"];

/// Scripts that stand in for the compilers.
pub(super) struct Spies {
    notes: PathBuf,
}

/// One call of a compiler.
#[derive(Debug)]
pub struct Call {
    folder: PathBuf,
    compiler: OsString,
    arguments: Vec<OsString>,
}

impl Spies {
    /// Puts them in `folder`, and that on the command's `PATH`.
    pub fn watching(command: &mut Command, folder: &Path) -> io::Result<Self> {
        let (path, notes) = (env::var_os("PATH").unwrap_or_default(), folder.join("notes"));
        fs::create_dir_all(&notes)?;
        let programs = env::split_paths(&path).flat_map(fs::read_dir).flatten().flatten();
        for name in programs.map(|program| program.file_name()).unique() {
            if name.to_string_lossy().split('-').any(|word| COMPILERS.contains(&word)) {
                fs::write(folder.join(&name), include_str!("spy.sh"))?;
                fs::set_permissions(folder.join(name), Permissions::from_mode(0o755))?;
            }
        }
        command.env("PATH", [folder.as_os_str(), &path].join(OsStr::new(":")));
        command.env("TILEWRIGHT_PATH", path).env("TILEWRIGHT_CALLS", &notes);
        Ok(Self { notes })
    }

    /// The calls so far, in an order that does not depend on which came first.
    pub fn calls(&self) -> io::Result<Vec<Call>> {
        let notes: Vec<_> =
            fs::read_dir(&self.notes)?.map(|it| fs::read(it?.path())).try_collect()?;
        let calls = notes.iter().sorted().filter_map(|note| {
            let words = note.strip_suffix(&[0])?.split(|&byte| byte == 0);
            let mut words = words.map(|word| OsStr::from_bytes(word).to_owned());
            Some(Call {
                folder: words.next()?.into(),
                compiler: words.next()?,
                arguments: words.collect(),
            })
        });
        Ok(calls.collect())
    }
}

impl Call {
    /// The compiler and flags, if it compiles the file at this canonical path. They work from any folder.
    pub fn toolchain_for(&self, source: &Path) -> Option<Toolchain> {
        let is_source =
            |word| fs::canonicalize(self.folder.join(word)).is_ok_and(|it| it == source);
        let only_reads = self.arguments.iter().any(|word| ONLY_READING.iter().any(|it| word == it));
        if only_reads || !self.arguments.iter().any(is_source) {
            return None;
        }
        let mut kept = Vec::new();
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            let mut value_of = |flags: &[&'static str]| {
                let flag = *flags.iter().find(|it| word.as_bytes().starts_with(it.as_bytes()))?;
                let joined = OsStr::from_bytes(&word.as_bytes()[flag.len()..]);
                Some((flag, if joined.is_empty() { words.next()?.as_os_str() } else { joined }))
            };
            if let Some((flag, path)) = value_of(&WITH_PATHS) {
                let whole = Some(self.folder.join(path)).filter(|it| it.exists());
                kept.push(
                    [OsStr::new(flag), whole.as_ref().map_or(path, |it| it.as_os_str())]
                        .join(OsStr::new("")),
                );
            } else if value_of(&WRITING_TO).is_none() && !WRITING.iter().any(|it| word == it) {
                kept.push(word.clone());
            }
        }
        // The build may have written headers beside the source, and modules where it ran.
        let beside = source.with_file_name("");
        let searched = match Language::of(source) {
            Language::C => vec![("-iquote", beside)],
            Language::Fortran => vec![("-I", beside), ("-I", self.folder.clone())],
        };
        kept.extend(searched.into_iter().flat_map(|(flag, path)| [flag.into(), path.into()]));
        let mut toolchain = Toolchain::new(self.compiler.clone(), kept.clone());
        // The project gets no default that it has not asked for, and links its own files.
        toolchain.flags.retain(|flag| kept.contains(flag));
        Some(Toolchain { sources: Vec::new(), libraries: Vec::new(), ..toolchain })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_gives_the_flags_that_shape_code_with_whole_paths() {
        let place = tempfile::tempdir().unwrap();
        let folder = fs::canonicalize(place.path()).unwrap();
        fs::create_dir(folder.join("include")).unwrap();
        fs::write(folder.join("a.c"), "").unwrap();
        let words_for = |line: &str| {
            let arguments = line.split(' ').map(OsString::from).collect();
            let call = Call { folder: folder.clone(), compiler: "gcc".into(), arguments };
            let words = call.toolchain_for(&folder.join("a.c"))?.words().join(" ");
            Some(words.replace(&*folder.to_string_lossy(), "~"))
        };
        let line =
            "-O2 -I include -D N=3 -MD -MT a.o -MFa.d -include stdio.h -o a.o -c ./a.c b.o -lm";
        assert_eq!(
            words_for(line).unwrap(),
            "gcc -O2 -I~/include -D N=3 -includestdio.h -iquote ~/"
        );
        assert_eq!([words_for("-MM a.c"), words_for("-c b.c")], [None, None]);
    }
}
