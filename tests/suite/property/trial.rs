//! Takes random programs through the whole pipeline, many to a file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::LazyLock;

use fastrand::Rng;
use itertools::Itertools;
use tilewright::codegen::{self};
use tilewright::frontend::{self, Source};
use tilewright::ir::{Point, Region, Routine};
use tilewright::machine::Machine;
use tilewright::model::{self, Goal, Variant};
use tilewright::recipe::{self, Fixed, Question, Recipe, Setup};
use tilewright::toolchain::{Language, Toolchain};
use tilewright::transform::{Draft, Settings, Step};

use super::program::{self, Program};
use super::{BATCH, Tally, oracle, steps};
use crate::support::*;

/// How many sizes `each_size` runs a program at.
const SIZES: usize = 11;
/// Compiling the few programs whose code is longer would take as long as all the others.
const MOST_BYTES: usize = 30_000;
/// These checks are slow to compile, and the address sanitizer sees the accesses that they guard.
const UNNEEDED: &str = "-fno-sanitize=null,pointer-overflow,object-size";
static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::detect);

/// A program and a recipe.
#[derive(Clone)]
pub struct Trial {
    pub program: Program,
    pub steps: Vec<Step>,
}

/// Programs in one file, as the front end read them.
pub struct Batch<'a> {
    programs: &'a [Program],
    source: Source,
    scratch: Scratch,
}

impl Trial {
    /// Optimising is slow, so few batches do.
    pub fn optimization(&self) -> &'static str {
        if self.program.seed / BATCH % 16 == 15 { "-O2" } else { "-O0" }
    }

    /// Each trial with one step or one line fewer.
    pub fn smaller(&self) -> Vec<Self> {
        let fewer_steps = (0..self.steps.len()).map(|at| Self {
            steps: [&self.steps[..at], &self.steps[at + 1..]].concat(),
            ..self.clone()
        });
        fewer_steps
            .chain(self.program.smaller().map(|program| Self { program, ..self.clone() }))
            .collect()
    }

    /// What is wrong, if anything, when this trial runs alone. The first line gives the kind.
    pub fn fault(&self) -> Option<String> {
        let tally = Tally::default();
        let outcome = without_panic(|| {
            let batch = Batch::read(std::slice::from_ref(&self.program))?;
            let mut draft = batch.draft(0)?;
            if self.steps.iter().any(|step| draft.apply(step.clone()).is_err())
                || !judge(&draft, &tally)?
            {
                return Ok(());
            }
            let kernel = generate(&draft, &tally);
            batch.compare(
                Vec::from_iter(kernel.map(|kernel| (0, kernel))),
                self.optimization(),
                &tally,
            )
        });
        tally.0.lock().unwrap().clear();
        outcome.err()
    }
}

impl<'a> Batch<'a> {
    pub fn read(programs: &'a [Program]) -> Verdict<Self> {
        let scratch = Scratch::new();
        let path = scratch.write(
            &programs[0].file_name("original"),
            program::file(&programs.iter().collect_vec()),
        );
        let toolchain = Toolchain::new(
            Language::of(&path).compiler().into(),
            ["-I".into(), repository("tests/cases").into()],
        );
        let source = frontend::read(&path, &toolchain, None)
            .map_err(|cause| format!("unread, from seed {}\n{cause}", programs[0].seed))?;
        Ok(Self { programs, source, scratch })
    }

    /// Draws a recipe for each program, and gives back the trials that went wrong.
    pub fn explore(&self, tally: &Tally) -> Vec<(Trial, String)> {
        let (mut faults, mut sound, mut kernels) = (Vec::new(), Vec::new(), Vec::new());
        for (at, program) in self.programs.iter().enumerate() {
            if let Err(refusal) = self.region(at) {
                tally.add(refusal, 1);
                continue;
            }
            let mut trial = Trial { program: program.clone(), steps: Vec::new() };
            match without_panic(|| Ok(generate(&grow(self.draft(at)?, &mut trial, tally)?, tally)))
            {
                Ok(kernel) => {
                    kernels.extend(kernel.map(|kernel| (at, kernel)));
                    sound.push(trial);
                }
                Err(fault) => faults.push((trial, fault)),
            }
        }
        if let Some(first) = sound.first()
            && let Err(fault) = self.compare(kernels, first.optimization(), tally)
        {
            let alone = sound.iter().filter_map(|trial| Some((trial.clone(), trial.fault()?)));
            let alone = alone.collect_vec();
            faults.extend(
                alone.is_empty().then(|| (first.clone(), format!("only in its batch\n{fault}"))),
            );
            faults.extend(alone);
        }
        faults
    }

    fn region(&self, at: usize) -> Verdict<&Region> {
        self.source.regions[at].as_ref().map_err(|refusal| format!("refused: {}", refusal.message))
    }

    fn draft(&self, at: usize) -> Verdict<Draft> {
        let vector_bytes = 16 << (self.programs[at].seed % 3);
        Ok(Draft::new(
            Rc::new(self.region(at)?.clone()),
            Settings { vector_bytes, reassociate: false },
        ))
    }

    fn compare(&self, kernels: Vec<(usize, Routine)>, flags: &str, tally: &Tally) -> Verdict {
        let (positions, kernels): (Vec<_>, Vec<_>) = kernels.into_iter().unzip();
        let mut regions: Vec<_> =
            positions.into_iter().map(|at| self.region(at).cloned()).try_collect()?;
        // An entry test that always failed would make every comparison pass.
        for region in &mut regions {
            let mark = match region.site.fortran {
                Some(_) => "      call fputc(0, '.')\n",
                None => "fputc('.', stderr);\n",
            };
            region.site.original.splice(0..0, mark.bytes());
        }
        let output = codegen::splice(&self.source.text, &regions.iter().zip(kernels).collect_vec());
        let expected = build_and_run(&self.source.path, "-O0")?;
        let output = self.scratch.write(&self.programs[0].file_name("output"), output);
        let actual = build_and_run(&output, &format!("{flags} {UNNEEDED}"))?;
        tally.add("calls", regions.len() * SIZES);
        tally.add("calls left to the original", actual.stderr.len());
        if actual.stdout == expected.stdout { Ok(()) } else { Err("wrong result".into()) }
    }
}

fn without_panic<T>(work: impl FnOnce() -> Verdict<T>) -> Verdict<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("panic".into()))
}

/// A legal draft. On the way, an illegal one sometimes gets the chance to become legal again.
/// After a fault, `trial` holds the steps that led to it.
fn grow(fresh: Draft, trial: &mut Trial, tally: &Tally) -> Verdict<Draft> {
    let mut rng = Rng::with_seed(!trial.program.seed);
    if rng.u32(..5) == 0
        && let Some(draft) = proposed(&fresh, &mut rng)?
    {
        trial.steps = draft.steps().to_vec();
        tally.add("recipes of the model", 1);
        return if judge(&draft, tally)? {
            Ok(draft)
        } else {
            Err("the model's steps are illegal".into())
        };
    }
    let wanted = rng.usize(1..=6);
    let (mut legal, mut draft) = (fresh.clone(), fresh.clone());
    for _ in 0..3 * wanted {
        let Some(step) = steps::step(&mut rng, &draft) else { continue };
        trial.steps = [draft.steps(), std::slice::from_ref(&step)].concat();
        if draft.apply(step).is_err() {
            continue;
        }
        if judge(&draft, tally)? {
            legal = draft.clone();
        } else if rng.u32(..4) > 0 {
            draft = legal.clone();
        }
        if legal.steps().len() >= wanted {
            break;
        }
    }
    trial.steps = legal.steps().to_vec();
    replays(fresh, &trial.steps).map(|()| legal)
}

/// One of the model's variants at its defaults, if it has any.
fn proposed(fresh: &Draft, rng: &mut Rng) -> Verdict<Option<Draft>> {
    let machine = Machine { vector_bytes: fresh.settings().vector_bytes, ..MACHINE.clone() };
    let goal = Goal { sizes: Point::default(), threads: rng.usize(1..=2) };
    let variant = model::variants(fresh, &machine, &goal).take(rng.usize(1..=2)).last();
    let run = |variant: Variant| {
        run_at_defaults(fresh.clone(), machine.clone(), &variant.recipe).map_err(|cause| {
            format!("the model's recipe does not run\n{cause}\n{}", variant.recipe)
        })
    };
    variant.map(run).transpose()
}

fn run_at_defaults(fresh: Draft, machine: Machine, recipe: &str) -> Result<Draft, recipe::Error> {
    let setup = Setup { drafts: vec![fresh], machine, refused: Vec::new(), fixed: Fixed::new() };
    let run = Recipe::parse("recipe", recipe)?.run(&setup, |question: &Question| question.default);
    Ok(run.outcome?.drafts()[0].clone())
}

/// Whether the draft is accepted, provided that brute force agrees.
fn judge(draft: &Draft, tally: &Tally) -> Verdict<bool> {
    let verdict = draft.verify().map_err(|illegal| illegal.counterexample);
    let event = match &verdict {
        Ok(()) if oracle::acceptance_is_right(draft)? => "right acceptances",
        Ok(()) => "acceptances too intricate to list",
        Err(Some(example)) if oracle::counterexample_is_real(draft, example)? => {
            "real counterexamples"
        }
        Err(Some(_)) => "counterexamples too large to list",
        Err(None) => "refusals for lack of proof",
    };
    tally.add(event, 1);
    Ok(verdict.is_ok())
}

/// Checks that the steps, printed and run as a recipe, are the same steps.
fn replays(fresh: Draft, steps: &[Step]) -> Verdict {
    match run_at_defaults(fresh, MACHINE.clone(), &steps.iter().join("\n")) {
        Ok(draft) if draft.steps() == steps => Ok(()),
        Ok(_) => Err("the printed steps read back as others".into()),
        // The scheduler may just make its time limit once, and miss it the next time.
        Err(cause) if cause.to_string().contains("isl found no answer in") => Ok(()),
        Err(cause) => Err(format!("the printed steps do not run\n{cause}")),
    }
}

/// The draft's code, unless that is refused or would hold up the run.
fn generate(draft: &Draft, tally: &Tally) -> Option<Routine> {
    match codegen::generate(draft.dependences(), draft.schedule()) {
        Err(refusal) => {
            println!("{}: {refusal}\n{}", draft.region().name, draft.steps().iter().join("\n"));
            tally.add("programs given no code", 1);
        }
        Ok(kernel) if kernel.definitions.len() > MOST_BYTES => tally.add("programs too long", 1),
        Ok(kernel) => {
            tally.add("programs compared", 1);
            let primitives = draft.steps().iter().map(|step| step.primitive.name());
            primitives.for_each(|name| tally.add(format!("ran {name}"), 1));
            return Some(kernel);
        }
    }
    None
}
