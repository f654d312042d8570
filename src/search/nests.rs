//! The model's variants of a region, taken apart into nests that do not interact.
//!
//! Each nest picks a variant of its own, and takes that variant's steps and parameters for its own
//! statements alone. So one point may hold the best of several variants.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::recipes::VARIANT;
use super::{Drafts, Recipes, Skip, Visit};
use crate::model::{self, Goal};
use crate::recipe::{Answer, Chooser, Question, Run};
use crate::transform::{Draft, Primitive, Statements, Step};

/// A space in which each nest has questions of its own.
pub struct Nests {
    variants: Recipes,
    /// The heaviest first.
    nests: Vec<Nest>,
    /// By variant.
    owners: Vec<Owners>,
}

/// For each parameter, a statement of the nest that it belongs to.
type Owners = HashMap<String, usize>;

/// Statements that share no loop and no step with any other, in any variant.
struct Nest {
    /// Positions in the region's statements.
    statements: Vec<usize>,
    /// The places of the variants that differ in it.
    variants: Vec<usize>,
    part: Part,
}

/// How a strategy tells one nest from another.
#[derive(Debug, Clone)]
pub struct Part {
    /// What the names of its questions start with. The heaviest has none, and all other questions.
    pub prefix: String,
    /// How often its statements run.
    pub weight: f64,
}

impl Nests {
    /// The same variants nest by nest, or as they are if they treat only one nest.
    pub fn of(variants: Recipes, goal: &Goal) -> (Box<dyn Drafts>, Vec<Part>) {
        let Some((nests, owners)) = take_apart(&variants, goal).filter(|it| it.0.len() > 1) else {
            return (Box::new(variants), Vec::new());
        };
        let parts = nests.iter().map(|nest| nest.part.clone()).collect();
        (Box::new(Self { variants, nests, owners }), parts)
    }

    fn compose(
        &self,
        chooser: &Rc<RefCell<Box<dyn Chooser>>>,
        answers: &mut Vec<Answer>,
    ) -> Result<Draft, Skip> {
        let picks = self.nests.iter().map(|nest| {
            let name = format!("{}{VARIANT}", nest.part.prefix);
            (self.variants.pick(name, &nest.variants, &mut **chooser.borrow_mut(), answers), nest)
        });
        let picks = picks.collect_vec();
        let mut whole = self.variants.setup.drafts[self.variants.region].clone();
        for variant in picks.iter().map(|pick| pick.0).unique() {
            let takers =
                picks.iter().filter(|pick| pick.0 == variant).map(|pick| pick.1).collect_vec();
            let run = self.run(variant, &takers, chooser, answers);
            let draft = self.variants.draft_of(variant, &run)?;
            if takers.len() == picks.len() {
                return Ok(draft);
            }
            take_steps(&mut whole, &draft, &takers)?;
        }
        Ok(whole)
    }

    /// Runs a variant with the parameters of these nests open, and the others at their defaults.
    fn run(
        &self,
        variant: usize,
        takers: &[&Nest],
        chooser: &Rc<RefCell<Box<dyn Chooser>>>,
        answers: &mut Vec<Answer>,
    ) -> Run {
        let open = self.owners[variant].iter().filter_map(|(name, statement)| {
            let nest = takers.iter().find(|nest| nest.statements.contains(statement))?;
            Some((name.clone(), format!("{}{name}", nest.part.prefix)))
        });
        let names: HashMap<_, _> = open.collect();
        let renamed = move |question: &Question| {
            Some(Question { name: names.get(&question.name)?.clone(), ..question.clone() })
        };
        let (chooser, rename) = (Rc::clone(chooser), renamed.clone());
        let run = self.variants.recipes[variant].run(&self.variants.setup, move |it: &Question| {
            rename(it).map_or(it.default, |question| chooser.borrow_mut().choose(&question))
        });
        let given = run.answers.iter().filter_map(|it| Some((renamed(&it.question)?, it.choice)));
        answers.extend(given.map(|(question, choice)| Answer { question, choice }));
        run
    }
}

impl Drafts for Nests {
    fn draft(&self, chooser: Box<dyn Chooser>) -> Visit<Draft> {
        let mut answers = Vec::new();
        let found = self.compose(&Rc::new(RefCell::new(chooser)), &mut answers);
        Visit { answers, found }
    }
}

/// The nests that have steps, and who owns each parameter: the nest of the step that follows it.
fn take_apart(variants: &Recipes, goal: &Goal) -> Option<(Vec<Nest>, Vec<Owners>)> {
    let original = &variants.setup.drafts[variants.region];
    let mut sets = UnionFind::new(original.region().statements.len());
    let (mut owners, mut steps) = (Vec::new(), Vec::new());
    for (variant, recipe) in variants.recipes.iter().enumerate() {
        let run = recipe.run(&variants.setup, |question: &Question| question.default);
        let draft = variants.draft_of(variant, &run).ok()?;
        let touched = (0..draft.steps().len()).map(|at| touched_by(&draft, at)).collect_vec();
        let leaves = [original, &draft].map(|it| it.schedule().leaves.iter().tuple_windows());
        let sharing = leaves.into_iter().flatten().filter(|(_, leaf)| leaf.shared > 0);
        let stepping = touched.iter().flat_map(|it| it.iter().copied().tuple_windows());
        for (a, b) in sharing.map(|(a, b)| (a.statement, b.statement)).chain(stepping) {
            sets.union(a, b);
        }
        let owned = run.answers.iter().zip(&run.steps_before).map(|(answer, &next)| {
            Some((answer.question.name.clone(), *touched.get(next)?.first()?))
        });
        owners.push(owned.collect::<Option<_>>()?);
        steps
            .push(touched.into_iter().zip(draft.steps().iter().map(Step::to_string)).collect_vec());
    }

    let instances = model::predict(original, &variants.setup.machine, goal).instances;
    let groups = (0..instances.len()).into_group_map_by(|&statement| sets.find(statement));
    let nests = groups.into_values().sorted().filter_map(|statements| {
        let own = |&variant: &usize| {
            let within =
                steps[variant].iter().filter(|it| it.0.iter().any(|at| statements.contains(at)));
            within.map(|(_, text)| text).collect_vec()
        };
        let variants = (0..steps.len()).unique_by(own).collect_vec();
        let prefix = format!("S{}.", original.schedule().leaves[statements[0]].number);
        let part = Part { prefix, weight: statements.iter().map(|&at| instances[at]).sum() };
        let has_steps = variants.iter().any(|variant| !own(variant).is_empty());
        has_steps.then(|| Nest { statements: statements.clone(), variants, part })
    });
    let mut nests = nests.sorted_by(|a, b| b.part.weight.total_cmp(&a.part.weight)).collect_vec();
    nests.first_mut()?.part.prefix.clear();
    Some((nests, owners))
}

/// The region's statements that a draft's step names.
fn touched_by(draft: &Draft, at: usize) -> Vec<usize> {
    let (before, mut step) = (draft.rewound(at), draft.steps()[at].clone());
    let leaves = named_by(&mut step).flat_map(|named| before.leaves(named).unwrap_or_default());
    leaves.map(|leaf| leaf.statement).collect()
}

fn named_by(step: &mut Step) -> impl Iterator<Item = &mut Statements> {
    let anchor = match &mut step.primitive {
        Primitive::Place { anchor, .. } => Some(anchor),
        _ => None,
    };
    [&mut step.statements].into_iter().chain(anchor)
}

/// Takes those of a draft's steps that belong to these nests. The pieces of split statements get
/// other numbers than they had there.
fn take_steps(whole: &mut Draft, draft: &Draft, nests: &[&Nest]) -> Result<(), Skip> {
    let numbers =
        |it: &Draft| it.schedule().leaves.iter().map(|leaf| leaf.number).sorted().collect_vec();
    let mut renumbered = HashMap::new();
    for (at, step) in draft.steps().iter().enumerate() {
        let is_own = |statement| nests.iter().any(|nest| nest.statements.contains(statement));
        if !touched_by(draft, at).iter().any(is_own) {
            continue;
        }
        let mut step = step.clone();
        named_by(&mut step).for_each(|named| renumber(named, &renumbered));
        let (here, there) = (numbers(whole), numbers(&draft.rewound(at)));
        whole.apply(step).map_err(|cause| Skip::Illegal(cause.to_string()))?;
        let old = numbers(&draft.rewound(at + 1)).into_iter().filter(|it| !there.contains(it));
        renumbered.extend(old.zip(numbers(whole).into_iter().filter(|it| !here.contains(it))));
    }
    Ok(())
}

fn renumber(statements: &mut Statements, renumbered: &HashMap<usize, usize>) {
    match statements {
        Statements::Number(number) => *number = *renumbered.get(number).unwrap_or(number),
        Statements::List(each) => each.iter_mut().for_each(|it| renumber(it, renumbered)),
        Statements::All | Statements::Label(_) => {}
    }
}
