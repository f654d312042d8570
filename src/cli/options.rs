//! The options that mean the same in every command.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;

use super::diagnostic::Diagnostic;
use super::project::Project;
use super::{files, source};
use crate::frontend::Source;
use crate::ir::Region;
use crate::machine::Machine;
use crate::recipe::{Fixed, Recipe, Regions};
use crate::toolchain::{Language, MissingCompiler, Toolchain};
use crate::transform::{Draft, Settings};

// The source file and how it is built.
#[derive(Args, Default, Clone)]
pub struct Input {
    /// A C or Fortran file with a region between `#pragma scop` and `#pragma endscop` (`!$pragma`)
    pub source: PathBuf,
    /// Take only this function; it needs no pragmas
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The compiler [default: $CC, or cc; for Fortran $FC, or gfortran]
    #[arg(long, value_name = "COMPILER")]
    pub cc: Option<OsString>,
    /// Take the compiler and flags from this compile_commands.json, or from the one in this folder
    #[arg(short = 'p', long, value_name = "PATH")]
    pub compile_commands: Option<PathBuf>,
    /// A machine file, or a name that `tilewright machine --help` lists, in place of this machine
    #[arg(long, value_name = "MACHINE")]
    pub machine: Option<PathBuf>,
    /// Allow floating-point sums and products to be reordered, which changes their rounding
    #[arg(long)]
    pub reassociate: bool,
    /// The compiler's flags, after $CFLAGS or $FFLAGS, and further source files [default: -O3 -march=native]
    #[arg(last = true, value_name = "FLAGS")]
    pub flags: Vec<OsString>,
    /// Those that the recipe names.
    #[arg(skip)]
    pub regions: Regions,
}

impl Input {
    /// Chooses the regions that these recipes name, if they name any.
    pub fn aim_at<'a>(
        &mut self,
        recipes: impl IntoIterator<Item = &'a Recipe>,
    ) -> Result<(), Diagnostic> {
        source::wanted_by(recipes).map(|regions| self.regions = regions)
    }

    /// Reads the source and describes the machine.
    pub fn open(&self) -> Result<Project, Diagnostic> {
        self.open_with(self.toolchain()?)
    }

    /// The same, with this compiler and these flags.
    pub fn open_with(&self, toolchain: Toolchain) -> Result<Project, Diagnostic> {
        let source =
            source::read(&self.source, &toolchain, self.function.as_deref(), &self.regions)
                .map_err(source::Unread::explain)?;
        let machine = match &self.machine {
            Some(path) => Machine::read(path)?,
            None => aimed(Machine::detect(), &self.source, &toolchain)?,
        };
        Ok(self.project(source, toolchain, machine))
    }

    fn toolchain(&self) -> Result<Toolchain, Diagnostic> {
        let Some(database) = &self.compile_commands else {
            return toolchain(Language::of(&self.source), self.cc.clone(), &self.flags);
        };
        let recorded = Toolchain::recorded(database, &self.source, &self.flags)?;
        Ok(match self.cc.clone() {
            Some(compiler) => Toolchain { compiler, leading: Vec::new(), ..recorded },
            None => recorded,
        })
    }

    /// The project of a source that has been read.
    pub fn project(&self, source: Source, toolchain: Toolchain, machine: Machine) -> Project {
        let draft = |region: &Region| {
            let (vector_bytes, reassociate) = (machine.vector_bytes, self.reassociate);
            Draft::new(Rc::new(region.clone()), Settings { vector_bytes, reassociate })
        };
        let drafts = source.regions.iter().flatten().map(draft).collect();
        Project { source, toolchain, machine, node: None, drafts }
    }

    /// A command for this input, with further arguments, as a shell takes it.
    pub fn command(&self, name: &str, further: Vec<OsString>) -> String {
        let valued = [
            ("--function", self.function.clone().map(OsString::from)),
            ("--cc", self.cc.clone()),
            ("--compile-commands", self.compile_commands.clone().map(OsString::from)),
            ("--machine", self.machine.clone().map(OsString::from)),
        ];
        let mut words = vec![name.into(), self.source.clone().into()];
        words.extend(further);
        words.extend(
            valued.into_iter().filter_map(|(it, value)| Some([it.into(), value?])).flatten(),
        );
        words.extend(self.reassociate.then(|| "--reassociate".into()));
        words.extend((!self.flags.is_empty()).then(|| "--".into()));
        shell_line(words.into_iter().chain(self.flags.iter().cloned()))
    }
}

/// The machine with the vectors that this compiler would use for this source.
pub fn aimed(
    machine: Machine,
    source: &Path,
    toolchain: &Toolchain,
) -> Result<Machine, MissingCompiler> {
    let mut machine = machine.targeting(&toolchain.predefined_macros()?);
    // Fortran has no vectors of its own, so it gets those that the compiler chooses.
    if Language::of(source) == Language::Fortran
        && let Some(bytes) = toolchain.preferred_vector_bytes()?
    {
        machine.vector_bytes = machine.vector_bytes.min(bytes);
    }
    Ok(machine)
}

/// `tilewright` with these arguments, quoted for a shell.
pub fn shell_line(arguments: impl IntoIterator<Item = OsString>) -> String {
    let words: Vec<_> = arguments.into_iter().map(|it| it.to_string_lossy().into_owned()).collect();
    let words = ["tilewright"].into_iter().chain(words.iter().map(String::as_str));
    shlex::try_join(words).expect("no argument of a process holds a NUL")
}

/// The compiler that `--cc` or else the environment names, with its flags and then these.
pub fn toolchain(
    language: Language,
    cc: Option<OsString>,
    flags: &[OsString],
) -> Result<Toolchain, Diagnostic> {
    let [named, preset] = language.variables();
    let mut name = cc.map_or_else(|| words_of(named), |cc| Ok(vec![cc]))?;
    name.extend(name.is_empty().then(|| language.compiler().into()));
    Ok(Toolchain::of_command(name, words_of(preset)?.into_iter().chain(flags.iter().cloned())))
}

/// An environment variable, split as a shell would.
fn words_of(variable: &str) -> Result<Vec<OsString>, Diagnostic> {
    let words = shlex::split(&env::var_os(variable).unwrap_or_default().to_string_lossy())
        .ok_or_else(|| Diagnostic::error(format!("${variable} has an unclosed quote")))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

// Where the result goes.
#[derive(Args)]
pub struct Output {
    /// Where to write the result [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Output {
    /// Writes the whole result.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
        match &self.output {
            Some(path) => files::write_atomically(path, bytes),
            None => files::print(bytes),
        }
    }
}

// Values for a recipe's parameters.
#[derive(Args, Clone)]
pub struct Parameters {
    /// Fix a parameter of the recipe
    #[arg(long, value_name = "NAME=VALUE", value_delimiter = ',', value_parser = assignment)]
    set: Vec<(String, String)>,
}

impl Parameters {
    /// The last value given for each name.
    pub fn fixed(&self) -> Fixed {
        self.set.iter().cloned().collect()
    }
}

/// Reads `name=value`.
pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write a name, `=` and a value")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
