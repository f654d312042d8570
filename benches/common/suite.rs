//! Kernel files, and the sizes that their head comments ask for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use tilewright::toolchain::Language;
use walkdir::WalkDir;

/// A file with a region.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub path: PathBuf,
    /// Empty if the file has no `Benchmark size:` line.
    pub sizes: Vec<(String, i64)>,
}

impl Entry {
    /// The kernels of one language in these files and folders.
    pub fn find(places: &[PathBuf], language: Language) -> Result<Vec<Self>> {
        let mut found = Vec::new();
        for file in places.iter().flat_map(|place| WalkDir::new(place).sort_by_file_name()) {
            let path = file?.into_path();
            let is_c = path.extension().is_some_and(|extension| extension == "c");
            if Language::of(&path) == language && (is_c || language == Language::Fortran) {
                found.extend(Self::read(&path).with_context(|| path.display().to_string())?);
            }
        }
        ensure!(!found.is_empty(), "no {language:?} file there has a `pragma scop`");
        Ok(found)
    }

    fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        if !text.contains("pragma scop") {
            return Ok(None);
        }
        let line = text.split("Benchmark size:").nth(1);
        let list = line.and_then(|rest| rest.split_whitespace().next());
        let sizes = list.into_iter().flat_map(|list| list.split(',')).map(|size| {
            let (name, value) = size.split_once('=')?;
            Some((name.to_owned(), value.parse().ok()?))
        });
        let sizes = sizes.collect::<Option<_>>().context("write `Benchmark size: m=10,n=20`")?;
        // A spreadsheet would take a leading sign for a formula.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_start_matches(|it: char| !it.is_alphanumeric()).to_owned();
        Ok(Some(Self { name, path: path.to_owned(), sizes }))
    }

    /// The sizes, as `--size` takes them.
    pub fn size_list(&self) -> String {
        self.sizes.iter().map(|(name, value)| format!("{name}={value}")).join(",")
    }

    /// `--size` with its value, or nothing.
    pub fn size_option(&self) -> Option<String> {
        (!self.sizes.is_empty()).then(|| format!("--size={}", self.size_list()))
    }
}

/// Keeps the kernels that `names` asks for, or all if it is empty. `jacobi` asks for `jacobi-2d`.
pub fn select(mut entries: Vec<Entry>, names: &[String]) -> Result<Vec<Entry>> {
    let asks_for = |name: &String, entry: &Entry| {
        entry.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    for name in names {
        ensure!(
            entries.iter().any(|entry| asks_for(name, entry)),
            "no kernel is called `{name}`; the kernels are {}",
            entries.iter().map(|entry| &entry.name).unique().join(", ")
        );
    }
    entries.retain(|entry| names.is_empty() || names.iter().any(|name| asks_for(name, entry)));
    Ok(entries)
}
