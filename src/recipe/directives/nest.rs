//! A draft whose loops have tags, and which takes its steps through a recipe's own functions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rhai::{Dynamic, Engine};

use super::{Result, refuse};
use crate::ir::{Directive, Leaf, Span};
use crate::recipe::error::{Error, choices};
use crate::recipe::session::Session;
use crate::recipe::words::words;
use crate::recipe::{Question, Setup, engine};
use crate::transform::Draft;

/// A loop, which steps may have cut into several, or left with no statement.
#[derive(Clone, Default, PartialEq)]
pub struct Handle {
    /// Its name around each leaf, by the leaf's number.
    pub names: BTreeMap<usize, String>,
    /// How many loops inside it count as collapsed into it, though they are still there.
    pub joined: usize,
}

/// The leaves in one loop, by number, and the loop's level from 1.
pub type Place = (Vec<usize>, usize);
/// The directive that asks for a step, and what it calls that.
pub type Origin = (Option<Span>, Option<String>);

/// An unrolling that waits, since a later directive may take the unrolled loop as its own.
pub struct Unrolling {
    pub target: Handle,
    pub primitive: &'static str,
    pub factor: i64,
    pub origin: Origin,
}

pub struct Nest {
    session: Rc<RefCell<Session>>,
    engine: Engine,
    pub tags: BTreeMap<String, Handle>,
    /// The tags that are gone, each with the clause that used it up.
    used_up: BTreeMap<String, String>,
    pub unrollings: Vec<Unrolling>,
    /// That of the steps to come.
    pub origin: Origin,
    /// That of each step so far.
    pub origins: Vec<Origin>,
}

impl Handle {
    /// The loop with this name around these leaves.
    pub fn named(name: &str, leaves: &[usize]) -> Self {
        Self { names: leaves.iter().map(|&leaf| (leaf, name.to_owned())).collect(), joined: 0 }
    }

    /// The part of it around the leaves that pass a test.
    pub fn only(&self, test: impl Fn(&usize) -> bool) -> Self {
        let mut part = self.clone();
        part.names.retain(|leaf, _| test(leaf));
        part
    }

    pub fn leaves(&self) -> Vec<usize> {
        self.names.keys().copied().collect()
    }

    /// Its level around a leaf, from 0.
    pub fn level_in(&self, leaf: &Leaf) -> Option<usize> {
        leaf.level_of(self.names.get(&leaf.number)?)
    }

    fn at<'a>(level: usize, leaves: impl IntoIterator<Item = &'a Leaf>) -> Self {
        let name = |leaf: &Leaf| Some((leaf.number, leaf.loops.get(level)?.name.clone()));
        Self { names: leaves.into_iter().filter_map(name).collect(), joined: 0 }
    }
}

impl Nest {
    /// For a setup of one draft.
    pub fn new(setup: Setup, unchecked: bool) -> Self {
        let mut session = Session::new(setup, Box::new(|question: &Question| question.default));
        (session.is_unchecked, session.focus) = (unchecked, Some(0));
        let session = Rc::new(RefCell::new(session));
        Self {
            engine: engine::bound_to(&session, ""),
            session,
            tags: BTreeMap::new(),
            used_up: BTreeMap::new(),
            unrollings: Vec::new(),
            origin: Origin::default(),
            origins: Vec::new(),
        }
    }

    pub fn draft(&self) -> Draft {
        self.session.borrow().setup.drafts[0].clone()
    }

    pub fn is_unchecked(&self) -> bool {
        self.session.borrow().is_unchecked
    }

    /// Runs one call, as a recipe spells it.
    pub fn call(&mut self, text: String) -> Result<()> {
        self.evaluate(text).map(drop)
    }

    /// The same, for what it returns.
    pub fn evaluate(&mut self, text: String) -> Result<Dynamic> {
        let outcome = self.engine.eval(&text);
        self.origins.resize(self.draft().steps().len(), self.origin.clone());
        outcome.map_err(|cause| Error::of_run(&cause, &text).problem)
    }

    /// Calls a function on each of a handle's loops. The `rest` of its arguments start with a comma.
    pub fn call_on(&mut self, function: &str, target: &Handle, rest: &str) -> Result<Vec<Dynamic>> {
        let call = |(leaves, level)| format!("{function}({leaves:?}, {level}{rest})");
        self.places(target).into_iter().map(|place| self.evaluate(call(place))).collect()
    }

    /// A name as the region has it, though a directive may have it in another case.
    pub fn spelled(&self, name: &str) -> String {
        let draft = self.draft();
        let region = draft.region();
        let sizes = region.parameters.iter().map(|size| &size.name);
        let all = sizes
            .chain(region.variables.iter().map(|it| &it.name))
            .chain(region.site.constants.keys());
        let alike =
            all.filter(|each| each.eq_ignore_ascii_case(name)).min_by_key(|each| *each != name);
        alike.cloned().unwrap_or(name.to_owned())
    }

    /// The value that `--set` gives a name, or else the one that the source shows.
    pub fn value_of(&self, name: &str) -> Option<i64> {
        let (session, draft) = (self.session.borrow(), self.draft());
        let mut given = session.setup.fixed.iter().filter(|(it, _)| it.eq_ignore_ascii_case(name));
        let shown = || {
            let (name, sizes) = (self.spelled(name), draft.region().parameters.iter());
            let size = sizes.filter(|size| size.name == name).find_map(|size| size.value);
            size.or(draft.region().site.constants.get(&name).copied())
        };
        given.next().map_or_else(shown, |(_, value)| value.parse().ok())
    }

    /// The value of a constant expression.
    pub fn number(&self, text: &str) -> Result<i64> {
        let names = words(text).filter_map(|word| Some((word, self.value_of(word)?)));
        self.draft().constant(text, names).ok_or(()).or_else(|()| {
            refuse(format!(
                "`{text}` is not a constant integer; --set NAME=VALUE gives a name a value"
            ))
        })
    }

    /// The loop that a directive stands on as it is now, or one that is `deeper` inside that.
    pub fn under(&self, directive: &Directive, deeper: usize) -> Result<Handle> {
        let Some(on) = &directive.on else {
            return refuse("this directive must stand directly before a loop");
        };
        let draft = self.draft();
        let is_inside = |leaf: &&Leaf| {
            let span = &draft.region().statements[leaf.statement].span;
            on.start <= span.start && span.end <= on.end
        };
        let found =
            Handle::at(directive.level + deeper, draft.schedule().leaves.iter().filter(is_inside));
        match (found.names.is_empty(), deeper) {
            (false, _) => Ok(found),
            (true, 0) => refuse(
                "this loop cannot be transformed: it does nothing, or it is not affine, as where values in memory or a product of sizes decide how it runs",
            ),
            (true, _) => refuse(format!(
                "this directive needs {} nested loops with affine bounds, and there are {deeper}",
                deeper + 1
            )),
        }
    }

    /// The loop at a level, from 0, around the leaves at these positions.
    pub fn handle(&self, span: Range<usize>, level: usize) -> Handle {
        Handle::at(level, &self.draft().schedule().leaves[span])
    }

    /// Each of a handle's loops: the positions of its leaves, and its level from 0.
    pub fn spans(&self, target: &Handle) -> Vec<(Range<usize>, usize)> {
        let draft = self.draft();
        let found = draft.schedule().leaves.iter().enumerate().filter_map(|(at, leaf)| {
            target.level_in(leaf).map(|level| (draft.schedule().span_of(at, level), level))
        });
        found.unique().collect()
    }

    /// Each of a handle's loops, as a call names it.
    pub fn places(&self, target: &Handle) -> Vec<Place> {
        let place = |(span, level)| (self.handle(span, level).leaves(), level + 1);
        self.spans(target).into_iter().map(place).collect()
    }

    /// The loop with this tag, which may stand for several that could not be collapsed.
    pub fn tagged_nest(&self, tag: &str) -> Result<Handle> {
        let valid = choices("tags in this nest", self.tags.keys());
        match (self.tags.get(tag), self.used_up.get(tag)) {
            (Some(found), _) => Ok(found.clone()),
            (None, Some(clause)) => {
                refuse(format!("loop `{tag}` was used up by {clause}; {valid}"))
            }
            (None, None) => refuse(format!("there is no loop `{tag}`; {valid}")),
        }
    }

    /// The loop with this tag.
    pub fn tagged(&self, tag: &str) -> Result<Handle> {
        let found = self.tagged_nest(tag)?;
        if found.joined > 0 {
            return refuse(format!(
                "`{tag}` counts up to a product of sizes, which is not affine, so only openmp can take it; give the inner loop's size with --set NAME=VALUE"
            ));
        }
        Ok(found)
    }

    pub fn bind(&mut self, tag: &str, target: Handle) {
        self.tags.insert(tag.to_owned(), target);
    }

    /// Gives each loop its tag, if there are tags.
    pub fn bind_all(&mut self, tags: &[&str], targets: Vec<Handle>) -> Result<()> {
        if !tags.is_empty() && tags.len() != targets.len() {
            let (count, tags) = (targets.len(), tags.join(", "));
            return refuse(format!(
                "there must be {count} new names, one for each loop, not `{tags}`"
            ));
        }
        tags.iter().zip(targets).for_each(|(tag, target)| self.bind(tag, target));
        Ok(())
    }

    /// Takes tags away, in the name of the clause at hand.
    pub fn use_up(&mut self, tags: &[&str]) {
        for &tag in tags {
            self.tags.remove(tag);
            self.used_up.insert(tag.to_owned(), self.origin.1.clone().unwrap_or_default());
        }
    }
}
