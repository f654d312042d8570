//! `tilewright show --plot`

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use itertools::Itertools;

use super::diagnostic::Diagnostic;
use super::files;
use super::options::Parameters;
use super::project::Project;
use super::target::{self, Target};
use crate::measure;
use crate::recipe::Recipe;
use crate::report::{self, Drawing};

/// Each loop gets about this many iterations.
const SIDE: i64 = 10;

// What `show` draws.
#[derive(Args)]
#[command(group = ArgGroup::new("drawn").args(["recipe", "sizes", "loops"]).multiple(true).requires("plot"))]
#[command(group = ArgGroup::new("fixed").arg("set").requires("recipe"))]
pub struct Plot {
    /// Write an HTML page that draws the iteration space, with its dependences and tiles
    #[arg(long, conflicts_with = "json")]
    pub plot: bool,
    /// Also draw it after this recipe
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    #[command(flatten)]
    parameters: Parameters,
    /// The sizes to draw at [default: 10]
    #[arg(long = "size", value_name = "NAME=N", value_delimiter = ',', value_parser = target::size)]
    sizes: Vec<(String, i64)>,
    /// The two loops to draw, as in i,j [default: the outermost]
    #[arg(long, value_name = "A,B", value_parser = two_names)]
    loops: Option<[String; 2]>,
}

impl Plot {
    pub fn recipe(&self) -> Result<Option<Recipe>, Diagnostic> {
        self.recipe.as_deref().map(files::read_recipe).transpose()
    }

    pub fn page(self, project: &Project, recipe: Option<Recipe>) -> Result<String, Diagnostic> {
        let target = Target { sizes: self.sizes, threads: 1 };
        target.check(project)?;

        let applied = recipe.map(|recipe| {
            let applied = recipe.apply(&project.setup(self.parameters.fixed()));
            applied.map_err(|error| project.explain(&recipe, error))
        });
        let applied = applied.transpose()?;
        let mut drawings = Vec::new();
        for (position, draft) in project.drafts.iter().enumerate() {
            let region = draft.region();
            for given in target.size_sets(region) {
                drawings.push(Drawing {
                    region,
                    after: applied.as_ref().map(|drafts| drafts[position].schedule()),
                    sizes: measure::sizes_near(region, &given, SIDE)?,
                    loops: self.loops.as_ref().map_or(&[], |loops| loops),
                });
            }
        }
        let source = project.source.path.file_name().unwrap_or_default().to_string_lossy();
        Ok(report::iteration_spaces(&source, &drawings)?.to_html()?)
    }
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    let names = text.split(',').map(|name| name.trim().to_owned()).unique();
    names.collect_array().ok_or("name two loops, as in i,j")
}
