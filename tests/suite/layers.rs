//! The order of the modules.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// A module may use only those in later rows.
const ROWS: &[&[&str]] = &[
    &["cli"],
    &["report"],
    &["search"],
    &["recipe", "model"],
    &["transform", "codegen"],
    &["frontend", "analysis", "measure"],
    &["ir"],
    &["isl", "machine", "toolchain"],
];

const WITHOUT_IO: &[&str] = &["ir", "analysis", "transform", "codegen", "model"];

fn row(module: &str) -> usize {
    let found = ROWS.iter().position(|row| row.contains(&module));
    found.unwrap_or_else(|| panic!("`crate::{module}` is not a module with a row"))
}

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|entry| sources(entry)).collect();
    }
    path.extension().is_some_and(|each| each == "rs").then(|| path.to_owned()).into_iter().collect()
}

/// Each line of the library outside comments and unit tests, with its module and file.
fn each_line(mut visit: impl FnMut(&str, &Path, &str)) {
    for top in entries(&repository("src")) {
        let module = top.file_stem().unwrap().to_str().unwrap();
        for file in sources(&top).iter().filter(|file| !file.ends_with("tests.rs")) {
            let code = fs::read_to_string(file).unwrap();
            let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = product.lines().filter(|line| !line.trim_start().starts_with("//"));
            lines.for_each(|line| visit(module, file, line));
        }
    }
}

#[test]
fn a_module_uses_only_modules_in_rows_below_its_own() {
    each_line(|module, file, line| {
        for path in line.split("crate::").skip(1) {
            let names: Vec<_> = match path.strip_prefix('{') {
                Some(group) => group.split(", ").collect(),
                None => vec![path],
            };
            for name in names {
                let used = name.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(used == module || row(used) > row(module), "{}: {line}", file.display());
            }
        }
    });
}

#[test]
fn the_core_does_no_input_or_output() {
    each_line(|module, file, line| {
        let signs = ["std::fs", "std::io", "std::process", "std::env", "println!", "dbg!"];
        let does_io = signs.iter().any(|sign| line.contains(sign));
        assert!(!(does_io && WITHOUT_IO.contains(&module)), "{}: {line}", file.display());
    });
}
