//! Copies of the user's project, in which its own commands run.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io};

use walkdir::{DirEntry, WalkDir};

use super::calls::{Call, Spies};
use super::process::Process;
use super::{Error, Stop};

/// The file that marks a report folder.
pub const LOCK: &str = ".tilewright-lock";
/// The folder in it for files that do not outlast the run.
pub const SCRATCH: &str = ".tilewright-scratch";

/// A copy of the current folder.
#[derive(Debug)]
pub struct Checkout {
    tree: PathBuf,
}

/// A run of the whole program that ended well.
#[derive(Debug)]
pub struct Ran {
    /// By the wall clock.
    pub seconds: f64,
    /// Its standard output.
    pub output: Vec<u8>,
}

impl Checkout {
    /// Makes the copy in `folder`, with these texts in place of these files. They count as changed.
    pub fn new(folder: &Path, changes: &[(&Path, &[u8])], stop: &Stop) -> Result<Self, Error> {
        fs::create_dir_all(folder)?;
        let checkout = Self { tree: fs::canonicalize(folder)?.join("tree") };
        copy_tree(&env::current_dir()?, &checkout.tree, stop)?;
        for (source, text) in changes {
            let copy = checkout.tree.join(Self::place_of(source)?);
            // The copy is as read-only as its original.
            fs::remove_file(&copy)?;
            fs::write(copy, text)?;
        }
        Ok(checkout)
    }

    /// The path of a file from the current folder.
    pub fn place_of(source: &Path) -> Result<PathBuf, Error> {
        let inside = fs::canonicalize(source)?.strip_prefix(env::current_dir()?).map(PathBuf::from);
        inside.map_err(|_| Error::OutsideProject(source.to_owned()))
    }

    /// Where the copy is.
    pub fn tree(&self) -> &Path {
        &self.tree
    }

    /// Runs a command that builds. Returns the calls of compilers that it made, or how it failed.
    pub fn build(&self, line: &str, stop: &Stop) -> Result<Result<Vec<Call>, String>, Error> {
        let mut command = self.shell(line);
        let spies = Spies::watching(&mut command, &self.tree.with_file_name("spies"))?;
        let mut process = Process::start(&mut command, &self.tree.with_file_name("log"))?;
        Ok(match process.wait(stop, |_| false)? {
            Some(status) if !status.success() => Err(process.complaint(status)),
            _ => Ok(spies.calls()?),
        })
    }

    /// Runs a command to its end, or to how it failed. There is neither if it outlasts `limit`.
    pub fn run(
        &self,
        line: &str,
        limit: Duration,
        stop: &Stop,
    ) -> Result<Option<Result<Ran, String>>, Error> {
        let [output, log] = ["output", "log"].map(|name| self.tree.with_file_name(name));
        let (file, started) = (File::create(&output)?, Instant::now());
        let mut process = Process::printing_to(file.into(), &mut self.shell(line), &log)?;
        let Some(status) = process.wait(stop, |age| age > limit)? else { return Ok(None) };
        let ran = Ran { seconds: started.elapsed().as_secs_f64(), output: fs::read(output)? };
        Ok(Some(if status.success() { Ok(ran) } else { Err(process.complaint(status)) }))
    }

    /// A command for a [`Process`], which does not outlive us even after `kill -9`.
    pub(super) fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", include_str!("leash.sh"), "sh", line]);
        command.current_dir(&self.tree).env("PWD", &self.tree);
        command
    }
}

fn is_wanted(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name());
    // A folder that CMake has configured would build the original tree, by its absolute paths.
    let is_configured = path.join("CMakeCache.txt").exists();
    // A build that takes every source file it finds must not find a winner beside its original.
    let is_winner =
        name.to_string_lossy().contains(".tuned.") && path.with_file_name(LOCK).exists();
    !(is_configured || is_winner || name == SCRATCH || name == ".git")
}

/// Copies with modification times, so that `make` does no more than it must.
fn copy_tree(tree: &Path, copy: &Path, stop: &Stop) -> Result<(), Error> {
    if tree.join("CMakeCache.txt").exists() {
        return Err(Error::ConfiguredInPlace);
    }
    for entry in WalkDir::new(tree).into_iter().filter_entry(|it| it.depth() == 0 || is_wanted(it))
    {
        stop.check()?;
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
