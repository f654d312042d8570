//! How a project's own build calls its compilers.
//!
//! Whatever the build tool, it finds a compiler on the `PATH`. So a script under each compiler's
//! name comes first there, and notes its arguments.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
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
/// Flags of a call that links as well, which do not suit the library that a variant is.
const LINKING: [&str; 3] = ["-static", "-pie", "-no-pie"];

/// Scripts that stand in for the compilers.
pub(super) struct Spies {
    notes: PathBuf,
}

/// One call of a compiler.
#[derive(Debug)]
pub struct Call {
    folder: PathBuf,
    compiler: String,
    arguments: Vec<String>,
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
            let mut words = str::from_utf8(note).ok()?.split_terminator('\0').map(str::to_owned);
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
        let only_reads = self.arguments.iter().any(|word| ONLY_READING.contains(&word.as_str()));
        if only_reads || !self.arguments.iter().any(is_source) {
            return None;
        }
        let mut toolchain =
            Toolchain::called(self.compiler.clone().into(), &self.arguments, &self.folder);
        toolchain.flags.retain(|flag| !LINKING.iter().any(|it| flag == it));
        // The build may have written headers beside the source, and modules where it ran.
        let beside = source.with_file_name("");
        let searched = match Language::of(source) {
            Language::C => vec![("-iquote", beside)],
            Language::Fortran => vec![("-I", beside), ("-I", self.folder.clone())],
        };
        toolchain
            .flags
            .extend(searched.into_iter().flat_map(|(flag, path)| [flag.into(), path.into()]));
        Some(toolchain)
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
            let arguments = line.split(' ').map(String::from).collect();
            let call = Call { folder: folder.clone(), compiler: "gcc".into(), arguments };
            let words = call.toolchain_for(&folder.join("a.c"))?.words().join(" ");
            Some(words.replace(&*folder.to_string_lossy(), "~"))
        };
        let line =
            "-O2 -I include -D N=3 -MD -MT a.o -MFa.d -include stdio.h -o a.o -c ./a.c b.o -lm";
        assert_eq!(
            words_for(line).unwrap(),
            "gcc -O2 -I~/include -D N=3 -include stdio.h -iquote ~/"
        );
        assert_eq!([words_for("-MM a.c"), words_for("-c b.c")], [None, None]);
    }
}
