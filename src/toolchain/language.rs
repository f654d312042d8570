//! Which language a file is in, and how gfortran would read its lines.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

const FIXED_SUFFIXES: [&str; 4] = ["f", "for", "ftn", "fpp"];
const FREE_SUFFIXES: [&str; 4] = ["f90", "f95", "f03", "f08"];

/// A source language.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Language {
    C,
    Fortran,
}

impl Language {
    /// By the file's suffix.
    pub fn of(path: &Path) -> Self {
        let suffix = suffix(path).to_lowercase();
        let is_fortran = FIXED_SUFFIXES.iter().chain(&FREE_SUFFIXES).any(|it| *it == suffix);
        if is_fortran { Self::Fortran } else { Self::C }
    }

    /// The compiler that is used where none is named.
    pub fn compiler(self) -> &'static str {
        match self {
            Self::C => "cc",
            Self::Fortran => "gfortran",
        }
    }

    /// The environment variables for the compiler and for its flags.
    pub fn variables(self) -> [&'static str; 2] {
        match self {
            Self::C => ["CC", "CFLAGS"],
            Self::Fortran => ["FC", "FFLAGS"],
        }
    }
}

/// How the lines of a Fortran file are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceForm {
    /// Whether columns 1 to 6 are for labels and continuation marks, and blanks mean nothing.
    pub is_fixed: bool,
    /// The last column that counts, or `usize::MAX`.
    pub line_length: usize,
    /// Whether the C preprocessor runs first.
    pub is_preprocessed: bool,
}

impl SourceForm {
    /// What the suffix says, unless a flag says otherwise.
    pub fn of(path: &Path, flags: &[OsString]) -> Self {
        let latest = || flags.iter().rev().filter_map(|flag| flag.to_str());
        let switch = |on, off| latest().find(|it| *it == on || *it == off).map(|it| it == on);
        let (suffix, lower) = (suffix(path), suffix(path).to_lowercase());
        let is_fixed = switch("-ffixed-form", "-ffree-form")
            .unwrap_or(FIXED_SUFFIXES.contains(&lower.as_str()));
        let (option, usual) =
            if is_fixed { ("-ffixed-line-length-", 72) } else { ("-ffree-line-length-", 132) };
        let line_length = match latest().find_map(|flag| flag.strip_prefix(option)) {
            Some(length) => length.parse().ok().filter(|length| *length > 0).unwrap_or(usize::MAX),
            None => usual,
        };
        let is_preprocessed = switch("-cpp", "-nocpp").unwrap_or(suffix != lower || lower == "fpp");
        Self { is_fixed, line_length, is_preprocessed }
    }
}

fn suffix(path: &Path) -> &str {
    path.extension().and_then(|suffix| suffix.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(name: &str, flags: &[&str]) -> (bool, usize, bool) {
        let flags: Vec<_> = flags.iter().map(OsString::from).collect();
        let form = SourceForm::of(Path::new(name), &flags);
        (form.is_fixed, form.line_length, form.is_preprocessed)
    }

    #[test]
    fn flags_overrule_the_suffix() {
        assert_eq!(form("a.f", &[]), (true, 72, false));
        assert_eq!(form("a.F90", &[]), (false, 132, true));
        assert_eq!(form("a.F", &["-ffixed-line-length-132", "-nocpp"]), (true, 132, false));
        let free = ["-ffree-form", "-ffree-line-length-none", "-cpp"];
        assert_eq!(form("a.f", &free), (false, usize::MAX, true));
    }
}
