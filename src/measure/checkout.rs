//! Copies of the user's project, in which its own commands run.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use walkdir::{DirEntry, WalkDir};

use super::{Error, Workshop};

pub(super) fn shell(line: &str, folder: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(folder).env("PWD", folder);
    command
}

/// Copies with modification times, so that `make` does no more than it must.
pub(super) fn copy_tree(tree: &Path, copy: &Path, workshop: &Workshop) -> Result<(), Error> {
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
