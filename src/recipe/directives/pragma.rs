//! Directives that transform the loop they stand on, or the loops they name: `clang loop`,
//! `clang transform`, and OpenMP's.

use itertools::Itertools;

use super::clause::{Clause, Clauses};
use super::nest::{Handle, Nest};
use super::{Result, refuse};
use crate::ir::Directive;
use crate::recipe::error::choices;

/// Where a directive leaves the factor to the compiler.
const USUAL_FACTOR: i64 = 4;
/// The squares that a Hilbert curve fills. Three such of `double` fit a second-level cache.
const CURVE_SIDE: i64 = 64;
/// OpenMP's clauses that say what the legality check finds out for itself.
const IMPLIED: &[&str] = &[
    "default",
    "shared",
    "private",
    "firstprivate",
    "lastprivate",
    "reduction",
    "linear",
    "aligned",
    "safelen",
];

type Transformation = fn(&mut Pragma) -> Result<()>;

const TRANSFORMATIONS: &[(&[&str], Transformation)] = &[
    (&["tile"], |it| it.tile()),
    (&["interchange"], |it| it.interchange()),
    (&["reverse"], |it| it.reverse()),
    (&["unroll", "unrolling"], |it| it.unroll("unroll")),
    (&["unrollandjam", "unrollingandjam", "unroll_and_jam"], |it| it.unroll("unroll_and_jam")),
    (&["pack"], |it| it.pack()),
    (&["parallelize_thread", "parallel"], |it| it.parallelize()),
    (&["vectorize", "simd"], |it| it.vectorize()),
    (&["fuse"], |it| it.fuse()),
    (&["distribute"], |it| it.distribute()),
    (&["spacefill"], |it| it.spacefill()),
];

struct Pragma<'a> {
    nest: &'a mut Nest,
    directive: &'a Directive,
    /// The ids of its loops, if it names them.
    ids: Vec<&'a str>,
    clauses: Clauses<'a>,
}

pub fn apply(nest: &mut Nest, directive: &Directive) -> Result<()> {
    let text = with_factor_clause(&directive.text);
    let mut clauses = Clauses::of(&text)?;
    let ids = ["loop", "on"].map(|name| clauses.arguments(name)).concat();
    clauses.ignore(&["clang", "transform", "omp"]);
    let mut clauses = clauses.renewed();
    let verb = clauses.next().unwrap_or(Clause { name: "", arguments: Vec::new() });
    nest.origin.1 = Some(verb.name.to_owned());
    let mut pragma = Pragma { nest, directive, ids, clauses };
    match (verb.name, TRANSFORMATIONS.iter().find(|(names, _)| names.contains(&verb.name))) {
        ("end", _) => return Ok(()),
        ("id", _) => {
            let target = pragma.one()?;
            pragma.nest.bind(verb.single()?, target);
        }
        (name, Some(_)) if !verb.arguments.is_empty() => {
            return refuse(format!("`{name}` takes clauses after it, and no arguments of its own"));
        }
        (_, Some((_, transformation))) => transformation(&mut pragma)?,
        (name, None) => {
            let names = TRANSFORMATIONS.iter().map(|(names, _)| names[0]);
            let valid = choices("transformations", ["id"].into_iter().chain(names));
            return refuse(format!("there is no transformation `{name}`; {valid}"));
        }
    }
    pragma.clauses.finish(verb.name)
}

/// `unroll 4` as `unroll factor(4)`.
fn with_factor_clause(text: &str) -> String {
    let short =
        ["unroll_and_jam", "unroll"].iter().find_map(|it| Some((it, text.strip_prefix(it)?)));
    short.map_or(text.to_owned(), |(name, factor)| format!("{name} factor({factor})"))
}

impl Pragma<'_> {
    /// The loop with this id, or else with this counter.
    fn named(&self, id: &str) -> Result<Handle> {
        self.nest.tagged(id).or_else(|unknown| {
            let leaves = self.nest.under(self.directive, 0)?.leaves();
            let counted = Handle::named(id, &leaves);
            let draft = self.nest.draft();
            let has_it = |leaf: &usize| {
                counted
                    .level_in(&draft.schedule().leaves[draft.schedule().position(*leaf)])
                    .is_some()
            };
            Some(counted.only(has_it)).filter(|it| !it.names.is_empty()).ok_or(unknown)
        })
    }

    /// The loops that it names, or else so many, from the one that it stands on inwards.
    fn loops(&self, count: usize) -> Result<Vec<Handle>> {
        if self.ids.is_empty() {
            return (0..count).map(|deeper| self.nest.under(self.directive, deeper)).collect();
        }
        if self.ids.len() != count {
            return refuse(format!(
                "this directive names {} loops, and needs {count}",
                self.ids.len()
            ));
        }
        self.ids.iter().map(|id| self.named(id)).collect()
    }

    fn one(&self) -> Result<Handle> {
        Ok(self.loops(1)?.remove(0))
    }

    fn number(&mut self, clause: &'static str) -> Result<Option<i64>> {
        let given = self.clauses.remove(clause).filter(|it| !it.arguments.is_empty());
        given.map(|it| self.nest.number(it.single()?)).transpose()
    }

    fn name_results(&mut self, clause: &'static str, loops: Vec<Handle>) -> Result<()> {
        self.nest.bind_all(&self.clauses.arguments(clause), loops)
    }

    fn tile(&mut self) -> Result<()> {
        let sizes = self.clauses.arguments("sizes");
        if sizes.is_empty() {
            return refuse("tile needs its sizes, as in `sizes(32, 32)`");
        }
        let loops = self.loops(sizes.len())?;
        let floors = self.nest.tile(&loops, &sizes)?;
        // Full tiles are always set apart.
        self.clauses.ignore(&["peel"]);
        self.name_results("floor_ids", floors)?;
        self.name_results("tile_ids", loops)
    }

    fn interchange(&mut self) -> Result<()> {
        let listed = Some(self.clauses.arguments("permutation")).filter(|it| !it.is_empty());
        let listed = listed.unwrap_or(vec!["2", "1"]);
        let loops = self.loops(listed.len())?;
        let pick = |item: &&str| match item.parse::<usize>() {
            Ok(position) => Ok(loops.get(position.wrapping_sub(1)).cloned().unwrap_or_default()),
            Err(_) => self.named(item),
        };
        let order: Vec<Handle> = listed.iter().map(pick).try_collect()?;
        if !loops.iter().all(|each| order.contains(each)) {
            return refuse(format!(
                "the permutation must list each of the {} loops once",
                loops.len()
            ));
        }
        self.nest.permute(&order)?;
        self.name_results("permuted_ids", order)
    }

    fn reverse(&mut self) -> Result<()> {
        let target = self.one()?;
        self.nest.make_unrolled_loop(&target)?;
        self.nest.call_on("reverse", &target, "")?;
        self.name_results("reversed_id", vec![target])
    }

    fn unroll(&mut self, primitive: &'static str) -> Result<()> {
        let target = self.one()?;
        if primitive == "unroll" && self.clauses.remove("full").is_some() {
            self.nest.make_unrolled_loop(&target)?;
            if !self.nest.fix_trips(&target)? {
                return refuse(
                    "a loop that is unrolled fully needs a constant number of iterations",
                );
            }
            return self.nest.call_on("unroll_fully", &target, "").map(drop);
        }
        let factor = self.number("factor")?.or(self.number("partial")?);
        self.nest.unroll(primitive, target.clone(), factor.unwrap_or(USUAL_FACTOR))?;
        self.name_results("unrolled_id", vec![target])
    }

    fn pack(&mut self) -> Result<()> {
        let (target, arrays) = (self.one()?, self.clauses.arguments("array"));
        if arrays.is_empty() {
            return refuse("pack needs its array, as in `array(A)`");
        }
        // Buffers are always on the heap.
        self.clauses.ignore(&["allocate"]);
        arrays.iter().try_for_each(|array| self.nest.pack(&target, array))
    }

    fn parallelize(&mut self) -> Result<()> {
        let (target, loops) = (self.one()?, self.number("collapse")?.unwrap_or(1));
        let schedule = self.clauses.arguments("schedule");
        let is_dynamic =
            schedule.first().is_some_and(|it| it.ends_with("dynamic") || it.ends_with("guided"));
        let kind = if is_dynamic { "dynamic" } else { "static" };
        let chunk = schedule.get(1).map(|chunk| self.nest.number(chunk)).transpose()?;
        let chunk = chunk.map(|chunk| format!(", chunk: {chunk}")).unwrap_or_default();
        let options = format!(", #{{ schedule: {kind:?}, collapse: {loops}{chunk} }}");
        self.nest.call_on("parallelize", &target, &options)?;
        self.clauses.ignore(&[&["for", "do"], IMPLIED].concat());
        if self.clauses.remove("simd").is_some() { self.vectorize_last_of(loops) } else { Ok(()) }
    }

    fn vectorize(&mut self) -> Result<()> {
        let loops = self.number("collapse")?.unwrap_or(1);
        self.clauses.ignore(IMPLIED);
        self.vectorize_last_of(loops)
    }

    fn vectorize_last_of(&mut self, loops: i64) -> Result<()> {
        let loops = self.loops(loops.max(1) as usize)?;
        let lanes = self.number("width")?.or(self.number("simdlen")?);
        let options = lanes.map(|lanes| format!(", #{{ lanes: {lanes} }}")).unwrap_or_default();
        self.nest.call_on("vectorize", &loops[loops.len() - 1], &options).map(drop)
    }

    fn fuse(&mut self) -> Result<()> {
        let mut loops = self.loops(self.ids.len().max(1))?;
        if let [only] = &loops[..] {
            loops.push(self.next_loop(only)?);
        }
        let fused = self.nest.fuse(&loops, 0)?;
        self.name_results("fused_id", vec![fused])
    }

    /// The loop that comes next in the same body.
    fn next_loop(&self, target: &Handle) -> Result<Handle> {
        let draft = self.nest.draft();
        let next = self.nest.spans(target).pop().and_then(|(span, level)| {
            let leaf = draft.schedule().leaves.get(span.end)?;
            let is_next = leaf.shared == level && leaf.depth() > level;
            is_next.then(|| self.nest.handle(draft.schedule().span_of(span.end, level), level))
        });
        next.map_or_else(|| refuse("fuse needs a second loop, directly after this one"), Ok)
    }

    fn distribute(&mut self) -> Result<()> {
        self.nest.call_on("distribute", &self.one()?, "").map(drop)
    }

    fn spacefill(&mut self) -> Result<()> {
        if !matches!(self.clauses.arguments("curve")[..], [] | ["hilbert"]) {
            return refuse("the only curve is `hilbert`");
        }
        let loops = self.loops(2)?;
        loops.iter().try_for_each(|each| self.nest.count_from_zero(each, false))?;
        self.nest.call_on("hilbert", &loops[0], &format!(", {CURVE_SIDE}")).map(drop)
    }
}
