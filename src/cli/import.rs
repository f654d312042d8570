//! `tilewright import`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;

use super::diagnostic::Diagnostic;
use super::files;
use super::options::{Input, Output};
use crate::recipe::{Fixed, Script};

/// What may stand beside a file that an old script names in a compiler's own format.
const SUFFIXES: [&str; 4] = ["f", "f90", "F", "c"];

/// Print a CHiLL or Loopy script as a recipe
#[derive(Args)]
pub struct Import {
    /// A CHiLL script (.script, .chill, .py) or a Loopy script (.t, .loopy)
    script: PathBuf,
    /// The C or Fortran file that a CHiLL script is for [default: the one that it names]
    source: Option<PathBuf>,
    /// Take this function, in place of the script's procedure
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The compiler [default: $CC, or cc; for Fortran $FC, or gfortran]
    #[arg(long, value_name = "COMPILER")]
    cc: Option<OsString>,
    #[command(flatten)]
    output: Output,
    /// The compiler's flags, after $CFLAGS or $FFLAGS
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<OsString>,
}

impl Import {
    pub fn run(self) -> Result<(), Diagnostic> {
        let recipe = files::read_recipe(&self.script)?;
        let rhai = match &recipe.script {
            Script::Rhai(_) => {
                let message = format!(
                    "{} is read as a Rhai recipe, so there is nothing to import",
                    recipe.name
                );
                let help = "a CHiLL script's name ends in .script, .chill or .py, and a Loopy script's in .t or .loopy";
                return Err(Diagnostic::error(message).help(help));
            }
            Script::Loopy(rhai) => rhai.text.clone(),
            Script::Chill(script) => {
                let named = script
                    .source
                    .as_ref()
                    .and_then(|name| existing(&self.script.with_file_name(name)));
                let source = self.source.or(named).ok_or_else(|| {
                    let missing = script.source.as_ref().map_or("names no source".into(), |name| {
                        format!("names {name}, which is not beside it")
                    });
                    Diagnostic::error(format!("{} {missing}", recipe.name))
                        .detail("CHiLL's numbers for statements and levels depend on the nest")
                        .help(format!(
                            "give the file too: tilewright import {} SOURCE",
                            recipe.name
                        ))
                })?;
                let (function, cc, flags) = (self.function, self.cc, self.flags);
                let input = Input {
                    source,
                    function,
                    cc,
                    flags,
                    regions: recipe.regions.clone(),
                    ..Input::default()
                };
                let project = input.open()?;
                project.warn_of_refusals()?;
                let translated = script.translate(&recipe.text, &project.setup(Fixed::new()));
                translated.map_err(|error| project.explain(&recipe, error))?.text
            }
        };
        let name = self.script.file_name().unwrap_or_default();
        self.output.write(format!("// Imported from {name:?}.\n{rhai}"))
    }
}

fn existing(path: &Path) -> Option<PathBuf> {
    let is_compiled = path.extension().is_some_and(|it| it == "sp2" || it == "spd");
    let others = SUFFIXES.map(|suffix| path.with_extension(suffix));
    if is_compiled {
        others.into_iter().find(|it| it.is_file())
    } else {
        path.is_file().then(|| path.to_owned())
    }
}
