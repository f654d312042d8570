//! `--try-cc` and `--try-flags`: other ways to build the variants.

use std::ffi::OsString;

use clap::Args;
use itertools::Itertools;

use crate::cli::diagnostic::Diagnostic;
use crate::search::Compilers;
use crate::toolchain::Toolchain;

/// Flags that let a compiler change results, by the start of their names.
const INEXACT: [&str; 11] = [
    "-Ofast",
    "-ffast-math",
    "-funsafe-math",
    "-fassociative-math",
    "-freciprocal-math",
    "-ffinite-math",
    "-fno-signed-zeros",
    "-fno-honor-",
    "-fapprox-func",
    "-ffp-model=fast",
    "-fno-protect-parens",
];

// Other ways to build the variants.
#[derive(Args, Clone)]
pub struct Alternatives {
    /// Let the search also choose this compiler; may be repeated
    #[arg(long, value_name = "COMPILER")]
    try_cc: Vec<OsString>,
    /// Let the search add these flags or leave them out, as in '-O2 -funroll-loops'; may be repeated
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = flags)]
    try_flags: Vec<Vec<String>>,
}

impl Alternatives {
    /// The choices around the user's own compiler and flags.
    pub fn around(&self, own: &Toolchain) -> Compilers {
        let other = |name: &OsString| Toolchain {
            compiler: name.clone(),
            leading: Vec::new(),
            ..own.clone()
        };
        let toolchains = [own.clone()].into_iter().chain(self.try_cc.iter().map(other));
        Compilers {
            toolchains: toolchains.unique_by(Toolchain::words).collect(),
            switches: self.try_flags.iter().unique().cloned().collect(),
        }
    }

    /// Fails on a flag that may change results.
    pub fn check_exactness(&self) -> Result<(), Diagnostic> {
        let mut flags = self.try_flags.iter().flatten();
        flags.find(|flag| INEXACT.iter().any(|it| flag.starts_with(it))).map_or(Ok(()), |flag| {
            let error = Diagnostic::error(format!("{flag} lets the compiler change results"));
            Err(error
                .help("leave it out of --try-flags, or allow other rounding with --reassociate"))
        })
    }

    /// The version of each other compiler. Fails if one is missing, or none takes a group of flags.
    pub fn versions(&self, own: &Toolchain) -> Result<Vec<String>, Diagnostic> {
        let Compilers { toolchains, switches } = self.around(own);
        let versions = toolchains[1..].iter().map(Toolchain::version).try_collect()?;
        for switch in switches {
            let mut switched = toolchains.clone();
            switched.iter_mut().for_each(|it| it.flags.extend(switch.iter().map(OsString::from)));
            if !switched
                .iter()
                .any(|it| it.predefined_macros().is_ok_and(|found| !found.is_empty()))
            {
                let names = toolchains.iter().map(|it| it.compiler.display()).join(" or ");
                return Err(Diagnostic::error(format!(
                    "`{}` does not work with {names}",
                    switch.join(" ")
                )));
            }
        }
        Ok(versions)
    }
}

fn flags(text: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(text).ok_or("a quote is not closed")?;
    let is_flag = words.first().is_some_and(|first| first.starts_with('-'));
    is_flag.then_some(words).ok_or_else(|| "write flags, such as -funroll-loops".to_owned())
}
