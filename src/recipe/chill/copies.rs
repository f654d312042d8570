//! The commands about arrays. A copy appends a statement that fills its buffer, if the references
//! read, and one that empties it, if they write.

use itertools::Itertools;
use rhai::Dynamic;

use super::Result;
use super::nest::{Nest, Statement};
use crate::ir::{Names, Reference};
use crate::recipe::arguments::{Argument, Arguments, argument};
use crate::recipe::error::{Problem, choices};
use crate::recipe::words::words;
use crate::transform::{CopyOptions, Primitive};

/// Some references of a statement, by number.
struct Numbered {
    statement: i64,
    references: Vec<i64>,
    /// `(0, [2])` counts the target first. The older `[0, 2]` counts it last.
    is_target_first: bool,
}

argument!(Numbered, "(statement, [references])", |value| {
    let items = Vec::<Dynamic>::read(value)?;
    let (statement, rest) = items.split_first()?;
    let listed = rest.iter().exactly_one().ok().and_then(Vec::read);
    let is_target_first = listed.is_some();
    let references = listed.or_else(|| rest.iter().map(i64::read).collect())?;
    Some(Numbered { statement: i64::read(statement)?, references, is_target_first })
});

pub fn datacopy(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    copy(nest, given, |_| Ok(()))
}

/// The private levels are for a GPU's threads. One buffer serves all their iterations here.
pub fn privatized(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    copy(nest, given, |given| given.required::<Vec<i64>>().map(drop))
}

fn copy(
    nest: &mut Nest,
    given: &mut Arguments,
    between: fn(&mut Arguments) -> Result<()>,
) -> Result<()> {
    let draft = nest.draft.clone();
    let region = draft.region();
    let mentions = |leaves: &[usize]| {
        let of = |&leaf: &usize| {
            let statement = draft.schedule().leaves[draft.schedule().position(leaf)].statement;
            let references = region.statements[statement].action.references().into_iter();
            let arrays = references.filter(|each| !each.access.subscripts.is_empty());
            arrays.map(move |reference| Mention { leaf, statement, reference })
        };
        leaves.iter().flat_map(of).collect_vec()
    };
    let (level, chosen) = if given.next_is_list() {
        let (listed, level): (Vec<Numbered>, i64) = (given.required()?, given.required()?);
        let mut chosen = Vec::new();
        for each in listed {
            nest.loop_around(each.statement, level)?;
            chosen.extend(each.among(mentions(&nest.statement(each.statement)?))?);
        }
        (nest.level(level)?, chosen)
    } else {
        let (leaves, level) = nest.read_loop(given)?;
        let (name, all) = (nest.as_in_region(&given.required::<String>()?), mentions(&leaves));
        let array = |mention: &Mention| &region[mention.reference.access.variable].name;
        if !all.iter().any(|mention| *array(mention) == name) {
            let valid = choices("arrays", all.iter().map(array).unique());
            return Err(Problem::Step(format!("there is no array {name} in this loop; {valid}")));
        }
        (level, all.iter().filter(|mention| *array(mention) == name).copied().collect())
    };
    let variables = chosen.iter().map(|mention| mention.reference.access.variable);
    let Ok(variable) = variables.dedup().exactly_one() else {
        return Err(given.misuse("needs references that are all to one array"));
    };
    let leaves = chosen.iter().map(|mention| mention.leaf).unique().collect_vec();
    let spelled =
        |mention: &Mention| region.names(mention.statement).access(mention.reference.access);
    let listed = chosen.iter().map(spelled).unique().collect_vec();
    let is_left_out = |other: &Mention| {
        other.reference.access.variable == variable && !listed.contains(&spelled(other))
    };
    let array = match mentions(&leaves).iter().any(is_left_out) {
        true => listed.join(", "),
        false => region[variable].name.clone(),
    };
    between(given)?;
    let layout = layout(given, region[variable].rank(), region.site.fortran.is_some())?;
    let options = CopyOptions { layout, ..CopyOptions::default() };
    nest.step(
        &leaves,
        Primitive::DataCopy { target: nest.loop_at(&leaves, level), array, options },
    )?;
    for (writes, purpose) in [(false, "fills a copy"), (true, "stores a copy back")] {
        if chosen.iter().any(|mention| mention.reference.writes == writes) {
            nest.statements.push(Statement::Generated(purpose));
        }
    }
    Ok(())
}

/// A reference to an array.
#[derive(Clone, Copy)]
struct Mention<'a> {
    leaf: usize,
    statement: usize,
    reference: Reference<'a>,
}

impl Numbered {
    fn among<'a>(&self, mut all: Vec<Mention<'a>>) -> Result<Vec<Mention<'a>>> {
        if self.is_target_first {
            all.sort_by_key(|mention| (mention.statement, !mention.reference.writes));
        }
        let numbered = |&number: &i64| {
            usize::try_from(number).ok().and_then(|at| all.get(at)).copied().ok_or_else(|| {
                Problem::Step(format!(
                    "statement {} has no reference {number}; they count from 0, and there are {}",
                    self.statement,
                    all.len()
                ))
            })
        };
        self.references.iter().map(numbered).collect()
    }
}

/// Of the further arguments only the fastest dimension counts. Nothing extra is ever read, and
/// padding and the kind of memory are for code generation to choose.
fn layout(given: &mut Arguments, rank: usize, is_column_major: bool) -> Result<Vec<i64>> {
    let further: Vec<Option<i64>> = (0..5).map(|_| given.optional()).try_collect()?;
    let (fastest, last) = (further[1].unwrap_or(-1), rank as i64 - 1);
    if !(-1..=last).contains(&fastest) {
        return Err(given.misuse(&format!("needs a fastest dimension from 0 to {last}, or -1")));
    }
    let from_slowest = if is_column_major { last - fastest } else { fastest };
    if fastest == -1 || from_slowest == last {
        return Ok(Vec::new());
    }
    let mut layout = (1..=rank as i64).collect_vec();
    layout.swap(from_slowest as usize, rank - 1);
    Ok(layout)
}

/// The text names the array, and the number after its last `+` is the distance.
pub fn prefetch(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let ((leaves, level), text): (_, String) = (nest.read_loop(given)?, given.required()?);
    given.optional::<i64>()?;
    let word = |text: &str| words(text).next().unwrap_or_default().to_owned();
    let distance =
        text.rsplit_once('+').and_then(|(_, ahead)| word(ahead).parse().ok()).unwrap_or(1);
    let (target, array) = (nest.loop_at(&leaves, level), nest.as_in_region(&word(&text)));
    nest.step(&leaves, Primitive::Prefetch { target, array, distance: distance.into() }).map(drop)
}
