//! A file's compiler and flags from `compile_commands.json`, as CMake, Meson and Bear write it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use super::{FLAGS_WITH_VALUES, NATIVE, Toolchain};

/// Flags whose value is a path, which an entry may give from its own folder.
const PATH_FLAGS: [&str; 12] = [
    "-I",
    "-J",
    "-L",
    "-B",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isysroot",
    "-isystem",
    "--sysroot=",
    "@",
];

/// A compilation database that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot take flags from {}: {cause}", path.display())]
pub struct DatabaseError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    #[error("it has no entry for {}", .0.display())]
    NoEntry(PathBuf),
    #[error("the entry for {} has no command that a shell would take", .0.display())]
    NoCommand(PathBuf),
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    #[serde(default)]
    command: String,
}

impl Toolchain {
    /// How the first entry for `source` builds it, with `further` arguments. `database` is the file
    /// or its folder. The build decides the instruction set, so `-march=native` is not added.
    pub fn recorded(
        database: &Path,
        source: &Path,
        further: &[OsString],
    ) -> Result<Self, DatabaseError> {
        let path = match database.is_dir() {
            true => database.join("compile_commands.json"),
            false => database.to_owned(),
        };
        let (command, flags) =
            look_up(&path, source).map_err(|cause| DatabaseError { path, cause })?;
        let arguments = [&flags, further].concat();
        let mut toolchain = Self::of_command(command, arguments.iter().cloned());
        toolchain.flags.retain(|flag| flag != NATIVE || arguments.contains(flag));
        Ok(toolchain)
    }

    /// A compiler with the flags among the arguments that it got in `folder`, and no others.
    pub fn called(compiler: OsString, arguments: &[String], folder: &Path) -> Self {
        let given = flags(arguments, folder);
        let mut toolchain = Self::new(compiler, given.iter().cloned());
        toolchain.flags.retain(|flag| given.contains(flag));
        Self { libraries: Vec::new(), ..toolchain }
    }
}

/// The words of the compiler's name, and its flags.
fn look_up(path: &Path, source: &Path) -> Result<(Vec<OsString>, Vec<OsString>), Cause> {
    let text = fs::read_to_string(path)?;
    let entries: Vec<Entry> = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let wanted = fs::canonicalize(source).ok();
    let is_source = |path: PathBuf| wanted.is_some() && fs::canonicalize(path).ok() == wanted;
    let mut placed =
        entries.into_iter().map(|it| (path.with_file_name("").join(&it.directory), it));
    let (folder, entry) = placed
        .find(|(folder, entry)| is_source(folder.join(&entry.file)))
        .ok_or_else(|| Cause::NoEntry(source.to_owned()))?;
    let words = entry.arguments.or_else(|| shlex::split(&entry.command));
    let words = words.filter(|it| !it.is_empty()).ok_or_else(|| Cause::NoCommand(source.into()))?;

    let is_name = |word: &&String| !word.starts_with(['-', '@']) && !is_source(folder.join(word));
    let (name, arguments) = words.split_at(words.iter().take_while(is_name).count());
    let from_folder = |word: &String| match word.contains('/') {
        true => folder.join(word).into(),
        false => word.into(),
    };
    Ok((name.iter().map(from_folder).collect(), flags(arguments, &folder)))
}

/// The flags among the arguments, made good for any current folder.
fn flags(arguments: &[String], folder: &Path) -> Vec<OsString> {
    let (mut flags, mut arguments) = (Vec::new(), arguments.iter());
    while let Some(argument) = arguments.next() {
        let takes_value = FLAGS_WITH_VALUES.contains(&argument.as_str());
        let value = takes_value.then(|| arguments.next()).flatten();
        let path_flag = PATH_FLAGS.iter().find(|flag| argument.starts_with(*flag));
        let path =
            path_flag.map(|flag| folder.join(value.map_or(&argument[flag.len()..], |it| it)));
        // A name that is not in the folder is one to search for, as in `-include stdio.h`.
        if let Some((&flag, path)) = path_flag.zip(path.filter(|path| path.exists())) {
            // `-J` would have us write modules into the user's build.
            let mut joined = OsString::from(if flag == "-J" { "-I" } else { flag });
            joined.push(path);
            flags.push(joined);
        } else if argument.starts_with('-') && argument != "--" {
            flags.extend([argument].into_iter().chain(value).map(OsString::from));
        }
    }
    flags
}
