//! A source file that has been read, with all that a command needs to work on it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cluster::Node;
use super::diagnostic::Diagnostic;
use crate::codegen;
use crate::frontend::{Refusal, Source};
use crate::ir::{Region, Span};
use crate::machine::Machine;
use crate::recipe::{self, Fixed, Problem, Recipe, Setup};
use crate::toolchain::Toolchain;
use crate::transform::Draft;

/// The user's file, compiler and machine.
#[derive(Clone, Serialize, Deserialize)]
pub struct Project {
    /// The file.
    pub source: Source,
    /// How it is built.
    pub toolchain: Toolchain,
    /// What it will run on.
    pub machine: Machine,
    /// The compute node that runs its code, unless this machine does.
    pub node: Option<Node>,
    /// A fresh draft of each region that was not refused. A cluster's jobs need none.
    #[serde(skip)]
    pub drafts: Vec<Draft>,
}

impl Project {
    /// What a recipe for the whole file runs against.
    pub fn setup(&self, fixed: Fixed) -> Setup {
        Setup {
            drafts: self.drafts.clone(),
            machine: self.machine.clone(),
            fixed,
            refused: Vec::new(),
        }
    }

    /// Fails if a directive is in no region that was read.
    pub fn fail_on_unread_directives(&self) -> Result<(), Diagnostic> {
        let Some(first) = self.source.unread_directives.first() else { return Ok(()) };
        self.refusals(Diagnostic::error).for_each(Diagnostic::emit);
        let error = Diagnostic::error("this directive stands on no loop that can be transformed");
        Err(self.quote(error, Some(first.clone())))
    }

    /// Tells of the regions that were refused. Fails if there is no other.
    pub fn warn_of_refusals(&self) -> Result<(), Diagnostic> {
        if self.drafts.is_empty() {
            return Diagnostic::fail_on(self.refusals(Diagnostic::error));
        }
        let warning = |cause| Diagnostic::warning(format!("a region stays as it is: {cause}"));
        self.refusals(warning).for_each(Diagnostic::emit);
        Ok(())
    }

    fn refusals(&self, title: impl Fn(String) -> Diagnostic) -> impl Iterator<Item = Diagnostic> {
        let refused = self.source.regions.iter().filter_map(|region| region.as_ref().err());
        refused.map(move |Refusal { message, span, help, .. }| {
            self.quote(title(message.clone()), span.clone()).help_if_any(help.as_ref())
        })
    }

    /// Why only a recipe of the user's may change a region, if that is so. gfortran may take `exp` and
    /// its like from a vector library, whose rounding no other order of the loops would repeat.
    pub fn reason_to_spare(&self, draft: &Draft) -> Option<Diagnostic> {
        let region = draft.region();
        let mut statements = region.statements.iter().zip(&region.schedule.leaves);
        let is_at_risk = region.site.fortran.is_some()
            && !draft.settings().reassociate
            && !self.toolchain.flags.iter().any(|flag| flag == "-nostdinc")
            && statements.any(|(it, leaf)| leaf.depth() > 0 && it.action.calls_vector_library());
        let cause = "gfortran may take its `exp`, `sin` or the like from a library that rounds by the order of the loops";
        is_at_risk.then(|| {
            Diagnostic::note(format!("`{}` stays as it is: {cause}", region.name))
                .help("build with -nostdinc, which keeps them scalar, or allow other rounding with --reassociate")
        })
    }

    /// The file with new code for each of these drafts.
    pub fn regenerate<'a>(
        &self,
        drafts: impl IntoIterator<Item = &'a Draft>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let kernels = drafts.into_iter().map(|draft| {
            let region = draft.region();
            let kernel = codegen::generate(draft.dependences(), draft.schedule());
            kernel.map(|kernel| (region, kernel)).map_err(|cause| self.at(region, cause.into()))
        });
        Ok(codegen::splice(&self.source.text, &kernels.collect::<Result<Vec<_>, _>>()?))
    }

    /// A recipe's error at its line, and at the source's lines if the result would change.
    pub fn explain(&self, recipe: &Recipe, error: recipe::Error) -> Diagnostic {
        let headed =
            Diagnostic::error(&error).quoting(&recipe.name, recipe.text.as_bytes(), error.span);
        self.with_evidence(headed, error.problem)
    }

    /// The same for an error of the source's own directives.
    pub fn explain_directive(&self, error: recipe::Error) -> Diagnostic {
        self.with_evidence(self.quote(Diagnostic::error(&error), error.span), error.problem)
    }

    fn with_evidence(&self, headed: Diagnostic, problem: Problem) -> Diagnostic {
        match problem {
            Problem::Illegal(illegal) => self
                .quote(headed, illegal.places.into_iter().unique())
                .detail(illegal.evidence)
                .help_if_any(illegal.help),
            _ => headed,
        }
    }

    /// Makes a message point to where a region begins.
    pub fn at(&self, region: &Region, diagnostic: Diagnostic) -> Diagnostic {
        let start = region.site.span.start;
        self.quote(diagnostic, Some(start..start))
    }

    fn quote(&self, diagnostic: Diagnostic, spans: impl IntoIterator<Item = Span>) -> Diagnostic {
        diagnostic.quoting(self.source.path.display(), &self.source.text, spans)
    }
}
