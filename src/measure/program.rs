//! Builds the user's program with one file changed, and never in the user's own tree.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::process::Process;
use super::{Error, Workshop};

/// How the program that reaches a region is built and run.
#[derive(Debug, Clone, Hash, Serialize, Deserialize)]
pub enum Program {
    /// By the workshop's compiler, from the region's file and the toolchain's other sources.
    Compiled,
    /// By two shell commands, in a copy of the current folder.
    Project {
        /// Such as `make`.
        build: String,
        /// Such as `./solver input.dat`.
        run: String,
    },
}

impl Program {
    /// Builds it in `folder` with `text` in place of `source`. Returns the command that runs it.
    pub(super) fn build(
        &self,
        source: &Path,
        text: &[u8],
        folder: &Path,
        workshop: &Workshop,
    ) -> Result<Command, Error> {
        let (mut build, run) = match self {
            Self::Compiled => {
                let [changed, program] = ["changed.c", "program"].map(|name| folder.join(name));
                fs::write(&changed, text)?;
                let (toolchain, mut compiler) = (workshop.toolchain(), workshop.compiler());
                compiler.arg("-iquote").arg(Path::new(".").join(source).with_file_name(""));
                compiler.arg(changed).args(&toolchain.sources).args(&toolchain.libraries);
                compiler.args(["-lm", "-o"]).arg(&program);
                (compiler, Command::new(program))
            }
            Self::Project { build, run } => {
                let (tree, copy) = (env::current_dir()?, folder.join("tree"));
                let inside = fs::canonicalize(source)?.strip_prefix(&tree).map(PathBuf::from);
                let inside = inside.map_err(|_| Error::OutsideProject(source.to_owned()))?;
                copy_tree(&tree, &copy, workshop)?;
                // The copy is as read-only as its original.
                fs::remove_file(copy.join(&inside))?;
                fs::write(copy.join(inside), text)?;
                (shell(build, &copy), shell(run, &copy))
            }
        };
        let mut process = Process::start(&mut build, &folder.join("log"))?;
        match process.wait(&workshop.stop, |_| false)? {
            Some(status) if !status.success() => {
                Err(Error::Capture(format!("did not build: {}", process.complaint(status))))
            }
            _ => Ok(run),
        }
    }
}

fn shell(line: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder).env("PWD", folder);
    command
}

/// Copies with modification times, so that `make` does no more than it must.
fn copy_tree(tree: &Path, copy: &Path, workshop: &Workshop) -> Result<(), Error> {
    let scratch = fs::canonicalize(workshop.folder())?;
    // A folder that CMake has configured would build the original tree, by its absolute paths.
    let wanted = |entry: &DirEntry| {
        let configured = entry.depth() > 0 && entry.path().join("CMakeCache.txt").exists();
        !(configured || entry.path() == scratch || entry.file_name() == ".git")
    };
    if tree.join("CMakeCache.txt").exists() {
        return Err(Error::ConfiguredInPlace);
    }
    for entry in WalkDir::new(tree).into_iter().filter_entry(wanted) {
        workshop.stop.check()?;
        let entry = entry.map_err(io::Error::from)?;
        let moved = |path: &Path| path.strip_prefix(tree).map(|inside| copy.join(inside)).ok();
        let target = moved(entry.path()).expect("a walk stays below its root");
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else if entry.file_type().is_symlink() {
            let end = fs::canonicalize(entry.path()).or_else(|_| fs::read_link(entry.path()))?;
            symlink(moved(&end).unwrap_or(end), target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target)?;
            File::open(target)?.set_modified(fs::metadata(entry.path())?.modified()?)?;
        }
    }
    Ok(())
}
