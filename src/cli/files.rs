//! Reading recipes, and writing results whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::diagnostic::Diagnostic;
use crate::recipe::{Recipe, read_text};

/// Reads a recipe and checks its syntax.
pub fn read_recipe(path: &Path) -> Result<Recipe, Diagnostic> {
    let name = path.display().to_string();
    let text = read_text(path)
        .map_err(|cause| Diagnostic::error(format!("cannot read the recipe {name}: {cause}")))?;
    Recipe::of_file(&name, &text)
        .map_err(|error| Diagnostic::error(&error).quoting(&name, text.as_bytes(), error.span))
}

/// Writes to standard output. A reader that has seen enough is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Gives the file these contents, or leaves it as it was.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    replace(path, bytes.as_ref())
        .map_err(|cause| Diagnostic::error(format!("cannot write {}: {cause}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a pipe must be written to, and never renamed over.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut draft = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(&target))
        // The full message names the temporary file, which means nothing to the user.
        .map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            kind => kind.into(),
        })?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}
