//! The files through which a job gets its order and gives its answers.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::measure::Error;

const ORDER: &str = "order.json";

/// What an error needs to keep on its way from a node.
#[derive(Serialize, Deserialize)]
enum Fault {
    Capture(String),
    Other(String),
}

/// A folder with an order, and the answers to its items so far.
pub struct Task {
    folder: PathBuf,
}

impl Task {
    /// The task in this folder.
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) fn create(folder: PathBuf, order: &impl Serialize) -> io::Result<Self> {
        fs::create_dir(&folder)?;
        let task = Self { folder };
        task.write(ORDER, order)?;
        Ok(task)
    }

    /// The folder, where a job may keep files of its own.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What is to be done.
    pub fn order<T: DeserializeOwned>(&self) -> io::Result<T> {
        self.read(ORDER)
    }

    /// The items that have an answer.
    pub fn answered(&self) -> io::Result<BTreeSet<usize>> {
        let number = |name: &String| name.strip_suffix(".json")?.parse().ok();
        Ok(self.files()?.iter().filter_map(number).collect())
    }

    /// Answers an item.
    pub fn answer(&self, item: usize, answer: &impl Serialize) -> io::Result<()> {
        self.write(&format!("{item}.json"), &Ok::<_, Fault>(answer))
    }

    /// Puts an error in place of the next answer.
    pub fn fail(&self, error: Error) -> io::Result<()> {
        let fault = match error {
            Error::Capture(reason) => Fault::Capture(reason),
            other => Fault::Other(other.to_string()),
        };
        self.write(&format!("{}.json", self.answered()?.len()), &Err::<(), _>(fault))
    }

    pub(super) fn answer_to<T: DeserializeOwned>(&self, item: usize) -> Result<T, Error> {
        self.read::<Result<T, Fault>>(&format!("{item}.json"))?.map_err(|fault| match fault {
            Fault::Capture(reason) => Error::Capture(reason),
            Fault::Other(message) => super::Error::Job(message).into(),
        })
    }

    /// What a job has printed, if it has started.
    pub(super) fn log(&self, job: &str) -> io::Result<Option<String>> {
        let name = format!("{job}.log");
        let bytes = self.files()?.contains(&name).then(|| fs::read(self.folder.join(name)));
        Ok(bytes.transpose()?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// NFS remembers for a while that a name was not there, but lists a folder afresh.
    fn files(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.folder)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// A reader sees the whole file or none of it.
    fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec(value)?)?;
        draft.into_temp_path().persist(self.folder.join(name))?;
        Ok(())
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> io::Result<T> {
        let bytes = fs::read(self.folder.join(name))?;
        let mut reader = serde_json::Deserializer::from_slice(&bytes);
        // A long sum is a deep tree, which the front end has already bounded.
        reader.disable_recursion_limit();
        Ok(T::deserialize(&mut reader)?)
    }
}
