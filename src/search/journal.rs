//! A search's history on disk: a header, then one entry a line, in JSON.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Entry, Error, History, Setting};

const FORMAT: u32 = 2;

#[derive(PartialEq, Serialize, Deserialize)]
struct Header {
    format: u32,
    setting: Setting,
}

/// A history that survives the process.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    history: History,
}

impl Journal {
    /// Resumes the journal at `path` if it was made in this setting. Otherwise starts one, and
    /// keeps any other with `.old` after its name.
    pub fn open(path: &Path, setting: Setting) -> Result<Self, Error> {
        Self::resume(path, Header { format: FORMAT, setting }).map_err(Error::writing(path))
    }

    fn resume(path: &Path, header: Header) -> io::Result<Self> {
        let text = match fs::read(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            text => text?,
        };
        // A last line with no end was cut short by a kill or a full disk.
        let mut lines =
            text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let first = lines.next().unwrap_or_default();
        let resumes = serde_json::from_slice::<Header>(first).is_ok_and(|found| found == header);
        if !resumes && !text.is_empty() {
            fs::rename(path, path.with_added_extension("old"))?;
        }
        let file = File::options().append(true).create(true).open(path)?;
        let mut journal = Self { path: path.to_owned(), file, history: History::default() };
        if resumes {
            let mut sound = first.len();
            for line in lines {
                let Ok(entry) = serde_json::from_slice(line) else { break };
                journal.history.add(entry);
                sound += line.len();
            }
            journal.file.set_len(sound as u64)?;
        } else {
            journal.write(&header)?;
        }
        Ok(journal)
    }

    /// What the text of a journal says, as far as it is sound.
    pub fn read(text: &[u8]) -> serde_json::Result<(Setting, History)> {
        let mut lines = text.split(|&byte| byte == b'\n');
        let header: Header = serde_json::from_slice(lines.next().unwrap_or_default())?;
        let mut history = History::default();
        lines.map_while(|line| serde_json::from_slice(line).ok()).for_each(|it| history.add(it));
        Ok((header.setting, history))
    }

    /// What the entries add up to.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Adds an entry, which is in the file when this returns.
    pub fn record(&mut self, entry: Entry) -> Result<(), Error> {
        self.write(&entry).map_err(Error::writing(&self.path))?;
        self.history.add(entry);
        Ok(())
    }

    fn write(&mut self, record: &impl Serialize) -> io::Result<()> {
        self.file.write_all((serde_json::to_string(record)? + "\n").as_bytes())
    }
}
