//! The report folder, which one run at a time may use.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::Error;
use crate::measure::{LOCK, SCRATCH};

/// A report folder that this process holds. The system frees it however the process ends.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Creates the folder if need be, and clears away the scratch files of a run that was killed.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(LOCK)))
            .map_err(Error::writing(path))?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::WouldBlock => Error::Busy(path.to_owned()),
            TryLockError::Error(cause) => Error::writing(path)(cause),
        })?;
        let folder = Self { path: path.to_owned(), _lock: lock };
        folder.clear_scratch();
        fs::create_dir_all(folder.scratch()).map_err(Error::writing(path))?;
        Ok(folder)
    }

    /// The path of a file in the folder.
    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// A folder for files that do not outlast the run.
    pub fn scratch(&self) -> PathBuf {
        self.file(SCRATCH)
    }

    fn clear_scratch(&self) {
        // Whatever stays behind is harmless, and the next run tries again.
        let _ = fs::remove_dir_all(self.scratch());
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.clear_scratch();
    }
}
