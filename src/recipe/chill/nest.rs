//! A draft, with CHiLL's numbers for its statements.
//!
//! To CHiLL a stretch of straight code is one statement, and commands append more: the pieces that
//! they cut off, and the loops and assignments that they write.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Result;
use super::levels::Stride;
use crate::ir::{Leaf, Schedule};
use crate::recipe::arguments::{Arguments, OneOrMore};
use crate::recipe::error::{Problem, choices};
use crate::recipe::words::replace_words;
use crate::transform::{Created, Draft, LoopRef, Primitive, Statements, Step};

/// Numbers of the draft's leaves.
pub type Leaves = Vec<usize>;

/// What one of CHiLL's numbers stands for.
#[derive(Clone)]
pub enum Statement {
    /// Some of the user's code. There is none left where all its iterations have been split off.
    Own(Leaves),
    /// An unrolled copy of the statement with this number.
    CopyOf(usize),
    /// Code that is written here only after the last step, and what it is for.
    Generated(&'static str),
}

/// One region under a script's commands.
pub struct Nest {
    pub draft: Draft,
    /// By CHiLL's number.
    pub statements: Vec<Statement>,
    /// Each leaf's tile loops that count otherwise in CHiLL.
    pub strides: BTreeMap<usize, Vec<Stride>>,
    /// Whether a command has fused what can be fused.
    pub is_regrouped: bool,
    /// The lines that the command at hand has come to.
    pub rhai: Vec<String>,
}

impl Nest {
    pub fn new(draft: Draft) -> Self {
        let is_there =
            |number: &usize| draft.schedule().leaves.iter().any(|leaf| leaf.number == *number);
        let blocks = draft.region().site.blocks.iter();
        let statements = blocks
            .map(|block| Statement::Own(block.iter().copied().filter(is_there).collect()))
            .collect();
        Self { draft, statements, strides: BTreeMap::new(), is_regrouped: false, rhai: Vec::new() }
    }

    pub fn schedule(&self) -> &Schedule {
        self.draft.schedule()
    }

    pub fn leaf(&self, number: usize) -> &Leaf {
        &self.schedule().leaves[self.schedule().position(number)]
    }

    /// Every leaf, in textual order.
    pub fn all(&self) -> Leaves {
        self.schedule().leaves.iter().map(|leaf| leaf.number).collect()
    }

    /// How many loops are around all of these.
    pub fn shared(&self, leaves: &[usize]) -> usize {
        let positions = leaves.iter().map(|&number| self.schedule().position(number));
        positions
            .minmax()
            .into_option()
            .map_or(0, |(first, last)| self.schedule().shared(first, last))
    }

    /// The leaves in the loop at `level`, from 0, around this one.
    pub fn in_loop(&self, leaf: usize, level: usize) -> Leaves {
        self.all()[self.schedule().span_of(self.schedule().position(leaf), level)].to_vec()
    }

    /// CHiLL's statements that have some of these leaves, by number.
    pub fn statements_in(&self, leaves: &[usize]) -> Vec<(usize, Leaves)> {
        let among = |(number, statement): (usize, &Statement)| match statement {
            Statement::Own(own) if own.iter().any(|leaf| leaves.contains(leaf)) => {
                Some((number, own.iter().copied().filter(|leaf| leaves.contains(leaf)).collect()))
            }
            _ => None,
        };
        self.statements.iter().enumerate().filter_map(among).collect()
    }

    pub fn numbered(&self, number: i64) -> Result<&Statement> {
        usize::try_from(number).ok().and_then(|at| self.statements.get(at)).ok_or_else(|| {
            Problem::Step(format!(
                "there is no statement {number}; they count from 0, there are {} so far, and assignments that follow one another are one",
                self.statements.len()
            ))
        })
    }

    /// The leaves of CHiLL's statement. There is at least one.
    pub fn statement(&self, number: i64) -> Result<Leaves> {
        let reason = match self.numbered(number)? {
            Statement::Own(leaves) if leaves.is_empty() => {
                "never runs, or stores only what nothing reads"
            }
            Statement::Own(leaves) => return Ok(leaves.clone()),
            Statement::CopyOf(original) => return self.statement(*original as i64),
            Statement::Generated(purpose) => purpose,
        };
        Err(Problem::Step(format!("statement {number} {reason}, so it cannot be transformed")))
    }

    /// Reads a list of statements. Those that have nothing of their own to move are left out.
    pub fn read_statements(&self, given: &mut Arguments) -> Result<Leaves> {
        let OneOrMore::<i64>(numbers) = given.required()?;
        self.leaves_of(&numbers)
    }

    /// As [`Self::read_statements`].
    pub fn leaves_of(&self, numbers: &[i64]) -> Result<Leaves> {
        let mut leaves = Vec::new();
        for &number in numbers {
            self.numbered(number)?;
            leaves.extend(self.statement(number).unwrap_or_default());
        }
        match numbers {
            [] => Err(Problem::Script("the list of statements is empty".into())),
            [first, ..] if leaves.is_empty() => self.statement(*first),
            _ => Ok(self.all().into_iter().filter(|leaf| leaves.contains(leaf)).collect()),
        }
    }

    /// A level of CHiLL's, counted from 0.
    pub fn level(&self, level: i64) -> Result<usize> {
        let deepest = self.schedule().leaves.iter().map(Leaf::depth).max().unwrap_or(0);
        if (1..=deepest as i64).contains(&level) {
            return Ok(level as usize - 1);
        }
        let valid = choices("levels", 1..=deepest);
        Err(Problem::Step(format!(
            "there is no level {level}; {valid}. Only a loop that sets its counter, and has affine bounds and a constant step, is one"
        )))
    }

    /// Reads a statement and a level, and gives all that is in that loop.
    pub fn read_loop(&mut self, given: &mut Arguments) -> Result<(Leaves, usize)> {
        self.loop_around(given.required()?, given.required()?)
    }

    /// As [`Self::read_loop`].
    pub fn loop_around(&mut self, statement: i64, level: i64) -> Result<(Leaves, usize)> {
        let (own, level) = (self.statement(statement)?, self.level(level)?);
        self.deepen(&own, level)?;
        Ok((self.in_loop(own[0], level), level))
    }

    /// The loop at `level`, by name where the leaves agree on one.
    pub fn loop_at(&self, leaves: &[usize], level: usize) -> LoopRef {
        let names =
            leaves.iter().map(|&leaf| self.leaf(leaf).loops.get(level).map(|each| &each.name));
        match names.dedup().exactly_one() {
            Ok(Some(name)) => LoopRef::Name(name.clone()),
            _ => LoopRef::Level(level as i64 + 1),
        }
    }

    /// The user's names as the region has them. Fortran's are in lower case.
    pub fn as_in_region(&self, text: &str) -> String {
        let region = self.draft.region();
        replace_words(text, |word| {
            let is_macro = region.parameters.iter().any(|each| each.spelling == word);
            (region.site.fortran.is_some() && !is_macro).then(|| word.to_lowercase())
        })
    }

    pub fn selection(&self, leaves: &[usize]) -> Statements {
        match leaves {
            _ if leaves.len() == self.schedule().leaves.len() => Statements::All,
            [only] => Statements::Number(*only),
            _ => Statements::List(leaves.iter().copied().map(Statements::Number).collect()),
        }
    }

    /// Takes a step, and writes it down.
    pub fn step(&mut self, leaves: &[usize], primitive: Primitive) -> Result<Created> {
        let step = Step { statements: self.selection(leaves), primitive };
        let created = self.draft.apply(step.clone())?;
        self.say(step).map(|()| created)
    }

    /// Writes a line of Rhai down.
    pub fn say(&mut self, line: impl ToString) -> Result<()> {
        self.rhai.push(line.to_string());
        Ok(())
    }
}
