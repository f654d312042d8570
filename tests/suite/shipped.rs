//! The kernels in `recipes/`, under each of their recipes and under the model's best guess.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use tilewright::ir::{
    Affine, Bound, Leaf, Point, Region, Site, Storage, Term, Variable, VariableId,
};
use tilewright::machine::Machine;
use tilewright::measure::complete_sizes;
use tilewright::model::{self, Goal};
use tilewright::recipe::{Fixed, Recipe, Setup};
use tilewright::toolchain::Toolchain;
use tilewright::transform::{Draft, Primitive, Settings};
use tilewright::{codegen, frontend};

use crate::support::*;

/// The sanitizers are slow, so sizes at which a nest spans more iterations are left out.
const RECIPE_ITERATIONS: i64 = 20_000_000;
const MODEL_ITERATIONS: i64 = 500_000;
/// The value of the other sizes while one is at an edge.
const ODD_SIZE: i64 = 9;

fn shipped(extension: &str) -> Vec<PathBuf> {
    let folders = entries(&repository("recipes")).into_iter().filter(|path| path.is_dir());
    // This one has index arrays, which seeded values would not fit.
    let seeded = folders.filter(|folder| !folder.ends_with("kripke"));
    // `tune` checks the Fortran one, in `fortran_runs`.
    let seeded = seeded.filter(|folder| !folder.ends_with("dgemm"));
    seeded.flat_map(|folder| files(&folder, extension)).collect()
}

#[test]
fn each_layout_of_kripke_keeps_every_bit() {
    let (scratch, kernel) = (Scratch::new(), repository("recipes/kripke/kripke.c"));
    let copied = ["DGZ", "DZG", "GDZ", "GZD", "ZDG", "ZGD"].map(|it| format!("layout={it}"));
    let outputs = copied.into_iter().chain(["layout=ZGD,copy=false".to_owned()]).map(|point| {
        let output = scratch.path(&format!("{point}.c"));
        let mut apply = scratch.tilewright(&format!("apply --set {point} --recipe"));
        apply.arg(kernel.with_file_name("space.rhai")).arg(&kernel).arg("-o").arg(&output);
        succeed(&point, apply.args(["--", "-DZONES=37"])).unwrap();
        output
    });
    same_results(&kernel, &outputs.collect_vec(), "-O0 -DZONES=37").unwrap();
}

#[test]
fn each_recipe_keeps_every_bit_around_every_edge() {
    check_files(shipped("rhai"), |recipe| {
        let folder = recipe.parent().unwrap();
        let kernel = folder.join(folder.file_name().unwrap()).with_extension("c");
        keeps_every_bit(&setup(&kernel), &fs::read_to_string(recipe).unwrap(), RECIPE_ITERATIONS)
    });
}

#[test]
fn the_models_best_guess_keeps_every_bit_around_every_edge() {
    check_files(shipped("c"), |kernel| {
        let setup = setup(kernel);
        let goal = Goal { sizes: Point::default(), threads: 1 };
        let best = model::variants(&setup.drafts[0], &setup.machine, &goal).next();
        keeps_every_bit(&setup, &best.map(|best| best.recipe).unwrap_or_default(), MODEL_ITERATIONS)
    });
}

#[test]
fn the_recipe_for_any_nest_fits_every_kernel() {
    let recipe = fs::read_to_string(repository("recipes/any_nest.rhai")).unwrap();
    check_files(shipped("c"), |kernel| {
        let applied = Recipe::parse("recipe", &recipe).and_then(|it| it.apply(&setup(kernel)));
        let drafts = applied.map_err(|error| format!("{error:?}"))?;
        if drafts[0].steps().is_empty() { Err("it takes no step".to_owned()) } else { Ok(()) }
    });
}

fn setup(kernel: &Path) -> Setup {
    let region = frontend::read(kernel, &Toolchain::default(), None).unwrap().regions.remove(0);
    let machine = Machine::detect();
    let settings = Settings { vector_bytes: machine.vector_bytes, reassociate: false };
    Setup {
        drafts: vec![Draft::new(Rc::new(region.unwrap()), settings)],
        machine,
        refused: Vec::new(),
        fixed: Fixed::new(),
    }
}

fn keeps_every_bit(setup: &Setup, recipe: &str, most_iterations: i64) -> Verdict {
    let applied = Recipe::parse("recipe", recipe).and_then(|recipe| recipe.apply(setup));
    let draft = applied.map_err(|error| format!("{error:?}"))?.remove(0);
    let (scratch, sizes) = (Scratch::new(), edge_sizes(&draft, most_iterations));
    let program = scratch.write("driver.c", driver(&draft, &sizes)?);
    let printed = text(&build_and_run(&program, "-O0 -DLEAST_INTEGER=1")?.stdout);
    assert!(sizes.len() >= 2 && printed.lines().count() == 2 * sizes.len());
    match printed.lines().tuples().position(|(old, new)| old != new) {
        Some(at) => Err(format!("wrong result at {:?}", sizes[at].parameters)),
        None => Ok(()),
    }
}

/// 0, 1, and the sizes next to each tile's and vector's length: for each size alone, and for all.
fn edge_sizes(draft: &Draft, most_iterations: i64) -> Vec<Point> {
    let region = draft.region();
    let tiles = draft.steps().iter().flat_map(|step| match &step.primitive {
        Primitive::Tile { sizes, .. } => sizes.iter().map(|size| size.value).collect(),
        _ => Vec::new(),
    });
    let loops = draft.schedule().leaves.iter().flat_map(|leaf| &leaf.loops);
    let widths = loops.flat_map(|each| [each.lanes, each.width(), each.width() * each.unroll]);
    let edges = tiles.chain(widths.map(|width| width as i64));
    let lengths: BTreeSet<_> =
        edges.flat_map(|edge| [edge - 1, edge, edge + 1, 2 * edge + 3]).collect();
    let domains = region.schedule.leaves.iter().flat_map(|leaf| leaf.domain.values());
    let symbols = domains.flat_map(Affine::symbols).collect_vec();
    let bounds = (0..region.parameters.len()).filter(|&at| symbols.contains(&&Term::Parameter(at)));
    let bounds = bounds.collect_vec();
    let varied = bounds.iter().map(Some).chain([None]);
    let named = varied.cartesian_product(&lengths).map(|(only, &length)| {
        let value = |at| if only.is_none_or(|only| only == at) { length } else { ODD_SIZE };
        bounds.iter().map(|at| (*at, value(at))).collect()
    });
    let points = named.unique().filter_map(|parameters| {
        complete_sizes(region, &Point { parameters, levels: Vec::new() }).ok()
    });
    let nests = loop_spans(region);
    points.filter(|sizes| nests.iter().all(|nest| volume(nest, sizes) <= most_iterations)).collect()
}

/// The least and the greatest of a value, in terms of the sizes.
type Span = (Bound, Bound);

/// For each statement, the span of each of its loops.
fn loop_spans(region: &Region) -> Vec<Vec<Span>> {
    let spans = |leaf: &Leaf| {
        let span = |level| leaf.domain.range(&Affine::level(level), 0).unwrap().unwrap();
        (0..leaf.depth()).map(span).collect()
    };
    region.schedule.leaves.iter().map(spans).collect()
}

fn volume(spans: &[Span], sizes: &Point) -> i64 {
    let lengths =
        spans.iter().map(|(least, most)| most.evaluate(sizes) - least.evaluate(sizes) + 1);
    lengths.fold(1, i64::saturating_mul)
}

/// At each of the sizes, how many cells reach just to the last row that the region touches.
fn cells(region: &Region, id: VariableId, sizes: &[Point]) -> Vec<i64> {
    let Storage::Array { extents } = &region[id].storage else {
        assert_eq!(region[id].rank(), 0, "this driver passes no tables of rows");
        return vec![1; sizes.len()];
    };
    let last_rows = region.statements.iter().enumerate().flat_map(|(at, statement)| {
        let references = statement.action.references().into_iter();
        references.filter(|each| each.access.variable == id).map(move |each| {
            let row = each.access.subscripts[0].as_affine().unwrap();
            region.domain(at).range(row, 0).unwrap().unwrap().1
        })
    });
    let last_row = Bound::greatest(last_rows).unwrap();
    let count = |sizes| {
        let lengths = extents.iter().map(|extent| extent.evaluate(sizes));
        lengths.chain([last_row.evaluate(sizes) + 1]).map(|length| length.max(0)).product()
    };
    sizes.iter().map(count).collect()
}

/// A program that prints, at each of the sizes, a line of the original's results and one of ours.
fn driver(draft: &Draft, sizes: &[Point]) -> Verdict<String> {
    let region = draft.region();
    let kernel = codegen::generate(draft.dependences(), draft.schedule())
        .map_err(|cause| cause.to_string())?;
    let mut arguments = (0..region.parameters.len()).map(|at| format!("row[{at}]")).collect_vec();
    let (mut before, mut after) = (String::new(), String::new());
    for (_, variable @ Variable { storage, .. }) in region.arguments() {
        let (at, ty) = (arguments.len(), variable.ty.c_name());
        before += &format!("    {ty} *data{at} = FILL({ty}, row[{at}], {at});\n");
        after += &format!("    FINISH({ty}, row[{at}], data{at});\n");
        arguments
            .push(format!("{}data{at}", if *storage == Storage::Invariant { "*" } else { "" }));
    }
    let counts = region.arguments().map(|(id, _)| cells(region, id, sizes)).collect_vec();
    let rows = sizes.iter().enumerate().map(|(at, sizes)| {
        let counts = counts.iter().map(|each| each[at]);
        format!("{{{}}}", sizes.parameters.values().copied().chain(counts).join(", "))
    });
    Ok(format!(
        r#"{reference}
{definitions}
#include "random.h"
static const long table[][{width}] = {{{rows}}};
static int has_zero(const long *row) {{
  for (int at = 0; at < {width}; at++)
    if (row[at] == 0) return 1;
  return 0;
}}
int main(void) {{
  for (size_t run = 0; run < 2 * sizeof table / sizeof *table; run++) {{
    const long *row = table[run / 2];
{before}    if (run % 2 == 0) {original}({arguments});
    else if (!{entry}({arguments})) {{
      if (!has_zero(row)) printf(" left to the original");
      {original}({arguments});
    }}
{after}    printf("\n");
  }}
}}
"#,
        reference = region.site.reference,
        definitions = kernel.definitions,
        width = arguments.len(),
        rows = rows.format(",\n"),
        original = Site::REFERENCE,
        entry = kernel.entry,
        arguments = arguments.join(", "),
    ))
}
