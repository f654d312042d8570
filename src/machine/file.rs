//! Machine descriptions as TOML.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Machine;

macro_rules! models {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../models/", $name, ".toml")))),*]
    };
}

/// The name and text of each file in `models/`.
const MODELS: [(&str, &str); 4] = models![
    "amd-epyc-zen5",
    "cavium-thunderx2-cn9980",
    "intel-core-i7-1370p",
    "intel-xeon-gold-6148"
];
const FORMAT: i64 = 1;
const LARGEST_CACHE: usize = 1 << 40;

/// A machine file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the machine file {}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("there is no such file, and the built-in machines are {}", Machine::names().join(", "))]
    Unknown,
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("{}", .0.to_string().trim_end())]
    Malformed(#[from] toml::de::Error),
    #[error("it must start with `format = {FORMAT}`; `tilewright machine` prints an example")]
    Format,
    #[error(
        "`peaks` must have positive rates: `gflops`, and a bandwidth for each cache and for memory"
    )]
    Peaks,
    #[error("`{key}` is {value}, but must be {rule}")]
    Impossible { key: String, value: usize, rule: String },
}

impl Machine {
    /// Reads a description that [`Machine::to_toml`] or a person wrote. Where there is no such file,
    /// `path` may be one of the [names](Machine::names).
    pub fn read(path: &Path) -> Result<Self, Error> {
        let parsed = match fs::read_to_string(path) {
            Ok(text) => parse(&text),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                let model = MODELS.iter().find(|(name, _)| path == Path::new(name));
                model.map_or(Err(Cause::Unknown), |(_, text)| parse(text))
            }
            Err(cause) => Err(cause.into()),
        };
        parsed.map_err(|cause| Error { path: path.to_owned(), cause })
    }

    /// The machines whose descriptions are built in.
    pub fn names() -> Vec<&'static str> {
        MODELS.iter().map(|(name, _)| *name).collect()
    }

    /// The text of a machine file.
    pub fn to_toml(&self) -> String {
        let fields = toml::to_string(self).expect("every field has a TOML form");
        format!("format = {FORMAT}\n{fields}")
    }

    fn validate(&self) -> Result<(), Cause> {
        within("cores", self.cores, 1, 1 << 16)?;
        power_of_two("vector_bytes", self.vector_bytes, 8, 256)?;
        within("vector_registers", self.vector_registers, 4, 256)?;
        within("the number of caches", self.caches.len(), 1, 8)?;
        for (at, cache) in self.caches.iter().enumerate() {
            let key = |field| format!("caches[{at}].{field}");
            power_of_two(&key("line_bytes"), cache.line_bytes, 16, 1024)?;
            within(&key("bytes"), cache.bytes, 1024, LARGEST_CACHE)?;
            within(&key("ways"), cache.ways, 1, cache.bytes / cache.line_bytes)?;
            within(&key("shared_by"), cache.shared_by, 1, self.cores)?;
        }
        for (at, tlb) in self.tlbs.iter().enumerate() {
            within(&format!("tlbs[{at}].entries"), tlb.entries, 1, 1 << 20)?;
            power_of_two(&format!("tlbs[{at}].page_bytes"), tlb.page_bytes, 1024, 1 << 30)?;
        }
        if let Some(peaks) = &self.peaks {
            let (rates, levels) = (&peaks.gigabytes_per_second, self.caches.len() + 1);
            let positive = |rate: &f64| rate.is_finite() && *rate > 0.0;
            if rates.len() != levels || !rates.iter().chain([&peaks.gflops]).all(positive) {
                return Err(Cause::Peaks);
            }
        }
        Ok(())
    }
}

fn parse(text: &str) -> Result<Machine, Cause> {
    let mut table: toml::Table = text.parse()?;
    if table.remove("format") != Some(FORMAT.into()) {
        return Err(Cause::Format);
    }
    let machine: Machine = table.try_into()?;
    machine.validate()?;
    Ok(machine)
}

fn within(key: &str, value: usize, least: usize, most: usize) -> Result<(), Cause> {
    require(key, value, (least..=most).contains(&value), format!("from {least} to {most}"))
}

fn power_of_two(key: &str, value: usize, least: usize, most: usize) -> Result<(), Cause> {
    let holds = value.is_power_of_two() && (least..=most).contains(&value);
    require(key, value, holds, format!("a power of two from {least} to {most}"))
}

fn require(key: &str, value: usize, holds: bool, rule: String) -> Result<(), Cause> {
    if holds { Ok(()) } else { Err(Cause::Impossible { key: key.to_owned(), value, rule }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(from: &str, to: &str) -> String {
        let machine = Machine { vector_bytes: 32, ..Machine::detect() };
        parse(&machine.to_toml().replacen(from, to, 1)).unwrap_err().to_string()
    }

    #[test]
    fn the_detected_machine_reads_back_however_it_is_saved() {
        let machine = Machine::detect();
        let saved = format!("\u{feff}{}", machine.to_toml().replace('\n', "\r\n"));
        assert_eq!(parse(&saved).unwrap(), machine);
    }

    #[test]
    fn faults_are_named() {
        assert!(complaint("format = 1", "format = 2").contains("must start with `format = 1`"));
        assert!(complaint("ways", "wais").contains("unknown field `wais`, expected one of"));
        assert_eq!(
            complaint("vector_bytes = 32", "vector_bytes = 24"),
            "`vector_bytes` is 24, but must be a power of two from 8 to 256"
        );
    }

    #[test]
    fn every_shipped_model_is_built_in_and_names_its_source() {
        for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models")).unwrap() {
            let path = file.unwrap().path();
            assert_ne!(Machine::read(path.file_stem().unwrap().as_ref()).unwrap().source, "");
        }
    }
}
