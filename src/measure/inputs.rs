//! The memory that a region starts from, as one image that a worker can load anywhere.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use super::{Error, Sizes, sizes};
use crate::ir::{Point, Region, Storage, Type, VariableId};

/// An image is loaded at a multiple of this, so offsets in it decide alignment and cache sets.
pub(super) const PAGE_BYTES: usize = 4096;
pub(super) const POINTER_BYTES: usize = size_of::<usize>();

/// Values for a region's parameters and arguments.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inputs {
    /// Whether they come from a run of the user's program, and are not seeded.
    pub captured: bool,
    /// For each parameter, its value if the user's compiler knows it.
    pub(super) constants: Vec<Option<i64>>,
    pub(super) layout: Layout,
    pub(super) image: ImageFile,
}

/// The file that holds an image.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ImageFile {
    pub path: PathBuf,
    /// Removes the file, unless another process has made it.
    #[serde(skip)]
    _owner: Option<Arc<TempPath>>,
}

/// What is where in an image. Addresses are offsets from its start.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Layout {
    /// The value of each parameter.
    pub sizes: Vec<i64>,
    /// The address of each argument.
    pub arguments: Vec<usize>,
    /// The address of each pointer to a row, and the address that it holds.
    pub pointers: Vec<(usize, usize)>,
    /// What a run may change.
    pub written: Vec<Block>,
}

/// Cells of one variable that follow one another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Block {
    pub name: String,
    pub ty: Type,
    pub bytes: Range<usize>,
    /// Whether its values are a result.
    pub outlives: bool,
}

impl Layout {
    /// Notes that these bytes hold cells of a variable.
    pub fn add_cells(&mut self, region: &Region, id: VariableId, bytes: Range<usize>) {
        let variable = &region[id];
        // No statement writes a loop counter, yet its final value is a result.
        if variable.storage == Storage::Scalar || region.writes(id) {
            let name = variable.spelling.clone();
            self.written.push(Block { name, ty: variable.ty, bytes, outlives: variable.outlives });
        }
    }

    pub fn point(&self) -> Point {
        Point { parameters: self.sizes.iter().copied().enumerate().collect(), levels: Vec::new() }
    }
}

impl Inputs {
    /// The parameters' values, by number.
    pub fn point(&self) -> Point {
        self.layout.point()
    }

    /// The same inputs for other processes, with their image in a folder that outlasts this one.
    pub fn shared(&self, folder: &Path) -> Result<Self, Error> {
        let (_, path) = NamedTempFile::new_in(folder)?.keep().map_err(|it| it.error)?;
        fs::copy(&self.image.path, &path)?;
        Ok(Self { image: ImageFile { path, _owner: None }, ..self.clone() })
    }

    /// The parameters' values, by name.
    pub fn sizes(&self, region: &Region) -> Sizes {
        let names = region.parameters.iter().map(|parameter| sizes::label(parameter).to_owned());
        names.zip(self.layout.sizes.iter().copied()).collect()
    }
}

/// Puts an image in a file that lasts as long as the result.
pub(super) fn save_image(image: &[u8], folder: &Path) -> Result<ImageFile, Error> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(image)?;
    Ok(ImageFile { path: file.path().to_owned(), _owner: Some(file.into_temp_path().into()) })
}
