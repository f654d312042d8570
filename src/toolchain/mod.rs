//! The user's compiler and its flags.

mod database;
mod language;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde::{Deserialize, Serialize};

pub use self::database::DatabaseError;
pub use self::language::{Language, SourceForm};

/// Flags whose value may be the next argument.
const FLAGS_WITH_VALUES: [&str; 24] = [
    "-o",
    "-MF",
    "-MJ",
    "-MQ",
    "-MT",
    "-D",
    "-I",
    "-J",
    "-L",
    "-U",
    "-B",
    "-x",
    "-idirafter",
    "-imacros",
    "-include",
    "-iquote",
    "-isysroot",
    "-isystem",
    "-mllvm",
    "-target",
    "-Xclang",
    "-Xlinker",
    "-Xpreprocessor",
    "--param",
];

const NATIVE: &str = "-march=native";

/// How the user builds their program.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Toolchain {
    /// The compiler.
    pub compiler: OsString,
    /// The words that belong to its name, as in `ccache gcc`.
    pub leading: Vec<OsString>,
    /// Its flags, for preprocessing, compiling and linking alike.
    pub flags: Vec<OsString>,
    /// The program's other source files, objects and archives.
    pub sources: Vec<PathBuf>,
    /// Its `-l` flags, which a linker needs after everything else.
    pub libraries: Vec<OsString>,
}

/// The compiler did not start.
#[derive(Debug, thiserror::Error)]
#[error("cannot run the compiler `{}`: {cause}; install gcc or clang (for Fortran, gfortran), or name one with --cc", compiler.display())]
pub struct MissingCompiler {
    compiler: OsString,
    cause: io::Error,
}

impl Toolchain {
    /// Sorts the arguments of a compiler's command line. `-O3` and `-march=native` come first,
    /// each unless the arguments make that choice themselves.
    pub fn new(compiler: OsString, arguments: impl IntoIterator<Item = OsString>) -> Self {
        let (mut flags, mut sources, mut libraries) = (Vec::new(), Vec::new(), Vec::new());
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let value = FLAGS_WITH_VALUES.into_iter().chain(["-l"]).any(|flag| argument == flag);
            let value = value.then(|| arguments.next()).flatten();
            if chooses_output(&argument) {
                continue;
            } else if starts_with(&argument, "-l") {
                libraries.extend([argument].into_iter().chain(value));
            } else if starts_with(&argument, "-") || starts_with(&argument, "@") {
                flags.extend([argument].into_iter().chain(value));
            } else {
                sources.push(argument.into());
            }
        }
        let chosen = |prefix: &&str| flags.iter().any(|flag| starts_with(flag, prefix));
        let defaults = [("-O3", &["-O"][..]), (NATIVE, &["-march=", "-mcpu="][..])];
        let open = defaults.into_iter().filter(|(_, rivals)| !rivals.iter().any(chosen));
        let flags = open.map(|(flag, _)| flag.into()).chain(flags.iter().cloned()).collect();
        Self { compiler, leading: Vec::new(), flags, sources, libraries }
    }

    /// The same for a compiler whose name may have several words, as `ccache gcc` has.
    pub fn of_command(name: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> Self {
        let mut name = name.into_iter();
        let compiler = name.next().unwrap_or_default();
        Self { leading: name.collect(), ..Self::new(compiler, arguments) }
    }

    /// The compiler with the user's flags, ready for more arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.compiler);
        command.args(&self.leading).args(&self.flags).stdin(Stdio::null());
        command
    }

    /// The same command, as text.
    pub fn words(&self) -> Vec<String> {
        let words = [&self.compiler].into_iter().chain(&self.leading).chain(&self.flags);
        words.map(|word| word.to_string_lossy().into_owned()).collect()
    }

    /// Runs the compiler with the user's flags and then whatever `arguments` adds.
    pub fn run(
        &self,
        arguments: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Output, MissingCompiler> {
        arguments(&mut self.command())
            .output()
            .map_err(|cause| MissingCompiler { compiler: self.compiler.clone(), cause })
    }

    /// The names of the macros that are defined before any source is read. There are none if the
    /// compiler rejects the flags.
    pub fn predefined_macros(&self) -> Result<BTreeSet<String>, MissingCompiler> {
        let output = self.run(|command| command.args(["-dM", "-E", "-x", "c", "-"]))?;
        let definitions = String::from_utf8_lossy(&output.stdout);
        Ok(definitions.lines().filter_map(|line| line.split(' ').nth(1)).map(Into::into).collect())
    }

    /// The width of the vectors that the compiler makes of loops, if it holds that below the
    /// processor's. gcc does for most of Intel's.
    pub fn preferred_vector_bytes(&self) -> Result<Option<usize>, MissingCompiler> {
        let output = self.run(|command| command.args(["-Q", "--help=target"]))?;
        let options = String::from_utf8_lossy(&output.stdout);
        let mut values =
            options.lines().filter_map(|line| line.trim().strip_prefix("-mprefer-vector-width="));
        Ok(values.find_map(|bits| bits.trim().parse().ok()).map(|bits: usize| bits / 8))
    }

    /// The first line of what the compiler says about its version.
    pub fn version(&self) -> Result<String, MissingCompiler> {
        let output = self.run(|command| command.arg("--version"))?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
    }
}

impl Default for Toolchain {
    fn default() -> Self {
        Self::new(Language::C.compiler().into(), [])
    }
}

/// Whether a flag of the user's build says which files to write, which is for us to say.
fn chooses_output(flag: &OsStr) -> bool {
    let flag = flag.to_string_lossy();
    let writers = ["-o", "-MD", "-MMD", "-MP", "-MF", "-MJ", "-MQ", "-MT", "-Wp,-M", "-save-temps"];
    flag == "-c" || writers.iter().any(|prefix| flag.starts_with(prefix))
}

fn starts_with(argument: &OsStr, prefix: &str) -> bool {
    argument.as_encoded_bytes().starts_with(prefix.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn toolchain(arguments: &str) -> Toolchain {
        Toolchain::new("cc".into(), arguments.split(' ').map(OsString::from))
    }

    #[test]
    fn arguments_are_sorted_into_flags_sources_and_libraries() {
        let sorted = toolchain("-I utilities -lm utilities/timer.c -DN=5 -l z");
        assert_eq!(sorted.flags, ["-O3", "-march=native", "-I", "utilities", "-DN=5"]);
        assert_eq!(sorted.sources, [PathBuf::from("utilities/timer.c")]);
        assert_eq!(sorted.libraries, ["-lm", "-l", "z"]);
    }

    #[test]
    fn flags_that_choose_output_files_are_left_out() {
        let sorted = toolchain("-O2 -march=x86-64 -c -MMD -MP -MF a.d -o a.o -ob.o");
        assert_eq!(sorted.words(), ["cc", "-O2", "-march=x86-64"]);
        assert!(sorted.sources.is_empty());
    }

    #[test]
    fn each_default_yields_to_the_users_own_choice() {
        assert_eq!(toolchain("-O2").flags, ["-march=native", "-O2"]);
        assert_eq!(toolchain("-march=x86-64-v3").flags, ["-O3", "-march=x86-64-v3"]);
    }

    #[test]
    fn predefined_macros_follow_the_flags() {
        assert!(toolchain("-DWIDE").predefined_macros().unwrap().contains("WIDE"));
    }
}
